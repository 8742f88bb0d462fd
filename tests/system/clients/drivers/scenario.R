# Takes the steps in a file, and prints a line of JSON for each.
library(wugd)

take <- function(step) {
  wugd <- wugd_connect(step$url, step$key, ca_file = step[["ca"]])
  if (step$as == "job") {
    return(wugd$wait(wugd$submit_job(step$operation, step$request), step$timeout))
  }
  model <- step$request$model
  step$request$model <- NULL
  do.call(wugd[[step$operation]], c(model, step$request, timeout = step$timeout))
}

for (step in jsonlite::read_json(commandArgs(TRUE))) {
  outcome <- tryCatch(take(step), wugd_error = function(e) list(error = e$code, message = e$message))
  if (!is.null(outcome$weights)) outcome$weights <- as.list(outcome$weights)
  cat(jsonlite::toJSON(outcome, auto_unbox = TRUE, digits = I(17)), "\n")
}
