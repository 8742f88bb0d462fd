# The key, deadlines, retries, errors, and waiting for a job.

attempts <- 4
from_proxy <- c(
  "413" = "too_large", "429" = "rate_limited",
  "502" = "unavailable", "503" = "unavailable", "504" = "unavailable"
)

failure <- function(code, message) {
  errorCondition(message, code = code, class = c(paste0("wugd_", code), "wugd_error"))
}

now <- function() as.numeric(Sys.time())

send <- function(server, method, path, json, repeatable, timeout) {
  deadline <- now() + timeout
  for (attempt in seq_len(attempts)) {
    handle <- new_handle(server, method, json, deadline - now())
    reply <- tryCatch(curl::curl_fetch_memory(paste0(server$url, path), handle), error = identity)
    # The clock spreads retries out, and leaves the caller's seeded stream alone.
    pause <- (1 + (now() * 1000) %% 1) * 0.05 * 2^attempt
    if (inherits(reply, "error")) {
      if (now() >= deadline) stop(failure("deadline_exceeded", "no answer in time"))
      error <- failure("unavailable", conditionMessage(reply))
      may_repeat <- repeatable || curl::handle_data(handle)$times[["connect"]] == 0
    } else if (reply$status_code < 300) {
      return(content(reply))
    } else {
      error <- refusal(reply)
      may_repeat <- error$code == "rate_limited" || (repeatable && error$code == "unavailable")
      advised <- strtoi(curl::parse_headers_list(reply$headers)[["retry-after"]])
      pause <- sum(pause, advised, na.rm = TRUE)
    }
    if (!may_repeat || attempt == attempts || now() + pause > deadline) stop(error)
    Sys.sleep(pause)
  }
}

new_handle <- function(server, method, json, seconds) {
  handle <- curl::new_handle(
    customrequest = method,
    timeout_ms = ceiling(1000 * min(max(seconds, 0), 2e6)) + 5,
    followlocation = FALSE,
    # libcurl itself repeats any request that fails on a reused connection.
    fresh_connect = TRUE
  )
  if (!is.null(json)) curl::handle_setopt(handle, copypostfields = charToRaw(json))
  if (!is.null(server$ca_file)) curl::handle_setopt(handle, cainfo = path.expand(server$ca_file))
  headers <- list("content-type" = "application/json")
  if (isTRUE(nzchar(server$key))) headers$authorization <- paste("Bearer", server$key)
  curl::handle_setheaders(handle, .list = headers)
}

content <- function(reply) {
  text <- rawToChar(reply$content)
  Encoding(text) <- "UTF-8"
  if (grepl("json", reply$type)) jsonlite::parse_json(text) else text
}

refusal <- function(reply) {
  fault <- tryCatch(content(reply)$error, error = function(cause) NULL)
  if (is.list(fault)) {
    return(failure(fault$code, fault$message))
  }
  code <- unname(from_proxy[as.character(reply$status_code)])
  failure(if (is.na(code)) "internal" else code, paste(reply$url, "answered", reply$status_code))
}

wait <- function(server, job, timeout) {
  deadline <- now() + timeout
  path <- paste0("/v1/jobs/", escape(if (is.list(job)) job$job else job))
  pause <- 0.05
  while (now() < deadline) {
    status <- send(server, "GET", path, NULL, TRUE, min(server$timeout, deadline - now()))
    switch(status$state,
      succeeded = return(tidy(status$result)),
      failed = stop(failure(status$error$code, status$error$message)),
      cancelled = stop(failure("cancelled", "the job was cancelled"))
    )
    Sys.sleep(max(0, min(pause, deadline - now())))
    pause <- min(1.5 * pause, 2)
  }
  stop(failure("deadline_exceeded", "the job has not ended yet"))
}
