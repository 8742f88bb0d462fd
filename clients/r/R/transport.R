# The key, deadlines, retries, errors, and waiting for a job.

attempts <- 4
outage_seconds <- 120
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
      if (grepl("aborted by an application callback", conditionMessage(reply))) interrupt()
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

# curl makes an error of Ctrl-C, which would then be retried or caught as a lost connection.
interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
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
  failure(if (is.na(code)) "internal" else code, paste("the server answered", reply$status_code))
}

wait <- function(server, job, timeout) {
  deadline <- now() + timeout
  pause <- 0.05
  repeat {
    status <- poll(server, paste0("/v1/jobs/", segment(job, "job")), deadline)
    switch(status$state,
      succeeded = return(status$result),
      failed = stop(failure(status$error$code, status$error$message)),
      cancelled = stop(failure("cancelled", "the job was cancelled"))
    )
    Sys.sleep(max(0, min(pause, deadline - now())))
    pause <- min(1.5 * pause, 2)
  }
}

# The job outlives a restart of the server, and so does waiting for it.
poll <- function(server, path, deadline) {
  start <- now()
  while (now() < deadline) {
    status <- tryCatch(
      send(server, "GET", path, NULL, TRUE, min(server$timeout, deadline - now())),
      wugd_unavailable = identity, wugd_rate_limited = identity
    )
    if (!inherits(status, "error")) {
      return(status)
    }
    if (now() - start > outage_seconds) stop(status)
    Sys.sleep(max(0, min(0.5, deadline - now())))
  }
  stop(failure("deadline_exceeded", "the job has not ended yet"))
}
