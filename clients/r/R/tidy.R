# A result as R's values. jsonlite's own simplifying would read the word "NA" as a missing value.

tidy <- function(result) {
  if (!is.list(result)) {
    return(result)
  }
  result <- lapply(result, simplified)
  for (text in result[["warnings"]]) warning(warningCondition(text, class = "wugd_warning"))
  if (is.list(result[["tableaux"]][["violations"]])) {
    marks <- do.call(rbind, result$tableaux$violations)
    colnames(marks) <- result$constraints
    result$tableaux$violations <- NULL
    result$tableaux <- cbind(result$tableaux, marks)
  }
  result
}

# read.csv by itself would take the word "NA" for a missing value, and an ID for a number.
exported <- function(text) {
  frame <- utils::read.csv(
    text = text, colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8"
  )
  words <- paste0(
    "^(participant|input|output|choice|option_.*|frame|condition|model|recruiter_id|",
    "screening_.*)$"
  )
  others <- !grepl(words, names(frame))
  frame[others] <- lapply(frame[others], utils::type.convert, as.is = TRUE)
  frame
}

simplified <- function(value) {
  if (!is.list(value) || length(value) == 0) {
    return(value)
  }
  if (all(vapply(value, is_record, NA))) {
    return(`row.names<-`(as_frame(unname(value)), names(value)))
  }
  if (is_vector(value) && (is.null(names(value)) || all(vapply(value, is_number, NA)))) {
    value[lengths(value) == 0] <- NA
    return(unlist(value))
  }
  lapply(value, simplified)
}

is_record <- function(value) is.list(value) && !is.null(names(value))

is_number <- function(value) is.numeric(value) || is.null(value)

is_vector <- function(values) !any(vapply(values, is.list, NA))

# One row for each record or, where they have candidates, for each candidate.
as_frame <- function(records) {
  candidates <- lapply(records, `[[`, "candidates")
  rows <- unlist(candidates, recursive = FALSE)
  nested <- all(lengths(candidates) > 0) && all(vapply(rows, is_record, NA))
  fields <- setdiff(unique(unlist(lapply(records, names))), if (nested) "candidates")
  columns <- do.call(c, lapply(fields, function(field) as_columns(lapply(records, `[[`, field), field)))
  if (nested) columns <- c(lapply(columns, rep, lengths(candidates)), as_frame(rows))
  list2DF(as.list(columns), if (nested) length(rows) else length(records))
}

# Flat where possible, so that write.csv takes the frame: `weights` becomes `weights.Max` and so on.
as_columns <- function(cells, field) {
  if (all(lengths(cells) == 0)) {
    return(list())
  }
  if (all(vapply(cells, is_record, NA))) {
    inner <- as.list(as_frame(cells))
    return(stats::setNames(inner, paste0(field, ".", names(inner))))
  }
  stats::setNames(list(if (is_vector(cells)) simplified(cells) else lapply(cells, simplified)), field)
}
