# Every operation in the server's OpenAPI document, as a function.

wugd_connect <- function(url, key = NULL, timeout = 120, ca_file = NULL) {
  if (!isTRUE(grepl("^https?://", url))) {
    stop(failure("invalid_input", paste0("'", url, "' should start with http:// or https://")))
  }
  server <- list(url = sub("/$", "", url), key = trimws(key), timeout = timeout, ca_file = ca_file)
  document <- send(server, "GET", "/openapi.json", NULL, TRUE, timeout)
  client <- list()
  for (path in names(document$paths)) {
    for (method in names(document$paths[[path]])) {
      entry <- document$paths[[path]][[method]]
      client[[entry$operationId]] <-
        operation(server, toupper(method), path, entry, document)
    }
  }
  client$wait <- function(job, timeout = Inf, simplify = TRUE) {
    result <- wait(server, job, timeout)
    if (simplify) tidy(result) else result
  }
  structure(client, class = "wugd_client", url = server$url)
}

print.wugd_client <- function(x, ...) {
  cat("wugd at", attr(x, "url"), "\n")
  cat(sort(names(x)), fill = TRUE)
  invisible(x)
}

# A list would match part of a name, and give NULL for a misspelt one.
`$.wugd_client` <- function(x, name) {
  if (!name %in% names(x)) stop(failure("not_found", paste("the server has no operation", name)))
  x[[name]]
}

operation <- function(server, method, path, entry, document) {
  force(method)
  schemas <- document$components$schemas
  body <- body_of(entry, schemas)
  in_path <- gsub("[{}]", "", regmatches(path, gregexpr("[{]\\w+[}]", path))[[1]])
  positions <- unique(c(in_path, unlist(body$required), intersect("inputs", names(body$properties))))
  function(..., timeout = server$timeout, simplify = TRUE) {
    fields <- by_name(list(...), positions, entry$operationId)
    for (part in in_path) {
      path <- sub(paste0("{", part, "}"), segment(fields[[part]], part), path, fixed = TRUE)
      fields[[part]] <- NULL
    }
    if (entry$operationId == "submit_job") {
      body$properties$request <- body_of(entry_of(fields$operation, document), schemas)
      if (is.null(fields$idempotency_key)) fields$idempotency_key <- unique_key()
    }
    if (method %in% c("GET", "DELETE")) {
      path <- paste0(path, query(fields))
      json <- NULL
    } else {
      json <- to_json(encode(fields, body, schemas))
    }
    repeatable <- isTRUE(entry[["x-repeatable"]]) || !is.null(fields[["idempotency_key"]])
    result <- send(server, method, path, json, repeatable, timeout)
    if (!simplify) {
      return(result)
    }
    if (entry$operationId == "export_experiment") exported(result$text) else tidy(result)
  }
}

body_of <- function(entry, schemas) {
  forms(entry$requestBody$content[["application/json"]]$schema, schemas)[[1]]
}

entry_of <- function(operation, document) {
  Find(function(entry) identical(entry$operationId, operation), unlist(document$paths, FALSE))
}

# Not from R's random numbers: after set.seed(), two scripts would share a job.
unique_key <- function() paste(basename(tempfile()), format(Sys.time(), "%F %H:%M:%OS6"))

by_name <- function(fields, positions, operation) {
  given <- if (is.null(names(fields))) character(length(fields)) else names(fields)
  open <- setdiff(positions, given)
  if (sum(given == "") > length(open)) {
    by_position <- if (length(positions)) toString(positions) else "nothing"
    stop(failure("invalid_input", paste(operation, "takes", by_position, "by position; name the rest")))
  }
  given[given == ""] <- open[seq_len(sum(given == ""))]
  Filter(Negate(is.null), stats::setNames(fields, given))
}

# A result may stand for what it names, as a job's status for the job.
segment <- function(value, part) {
  if (is.list(value)) value <- value[[part]]
  if (length(value) != 1 || is.na(value)) stop(failure("invalid_input", paste0(part, ": give one")))
  # One that is empty, a dot or two, or has a slash would reach another operation.
  if (grepl("^[.]{0,2}$|/", value)) {
    stop(failure("invalid_input", paste0("'", value, "' is not a name or an ID")))
  }
  escape(value)
}

escape <- function(value) curl::curl_escape(as_text(value))

query <- function(fields) {
  pairs <- unlist(Map(function(name, value) paste0(name, "=", escape(value)), names(fields), fields))
  if (length(pairs)) paste0("?", paste(pairs, collapse = "&"))
}
