# R's values as a request. R has no scalars, so the schema says whether "wug" is a list of one.

wugd_file <- function(path, ...) {
  list(content = readBin(path, "raw", file.size(path)), name = basename(path), ...)
}

# The forms that a field may take, with references followed.
forms <- function(schema, schemas) {
  if (!is.null(schema[["$ref"]])) {
    return(forms(schemas[[basename(schema[["$ref"]])]], schemas))
  }
  if (is.null(schema[["anyOf"]])) list(schema) else do.call(c, lapply(schema$anyOf, forms, schemas))
}

encode <- function(value, schema, schemas) {
  options <- forms(schema, schemas)
  types <- unlist(lapply(options, `[[`, "type"))
  array <- Find(function(form) identical(form[["type"]], "array"), options)
  fields <- Find(function(form) !is.null(form[["properties"]]), options)$properties
  if (is.raw(value)) {
    return(gsub("\n", "", jsonlite::base64_enc(value), fixed = TRUE))
  }
  if (is.data.frame(value)) {
    if (all(c("text", "decimal") %in% names(fields))) {
      return(list(text = as_csv(value), decimal = "point", name = "data frame"))
    }
    is_tableaux <- "candidates" %in% names(forms(array$items, schemas)[[1]]$properties)
    value <- if (is_tableaux) as_tableaux(value) else as_rows(value)
  }
  if (!is.null(names(value)) && ("object" %in% types || is.null(types))) {
    value <- Filter(Negate(is.null), as.list(value))
    return(Map(function(item, name) encode(item, fields[[name]], schemas), value, names(value)))
  }
  only_array <- !is.null(array) && all(types %in% c("array", "null"))
  if (is.list(value) || length(value) != 1 || only_array) {
    return(lapply(unname(as.list(value)), encode, array$items, schemas))
  }
  if (is.na(value)) stop(failure("invalid_input", "a request cannot hold NA"))
  if (is.factor(value)) as.character(value) else value
}

to_json <- function(value) enc2utf8(jsonlite::toJSON(value, auto_unbox = TRUE, digits = I(17)))

as_rows <- function(frame) {
  lapply(seq_len(nrow(frame)), function(row) {
    Filter(function(cell) !isTRUE(is.na(cell)), lapply(frame, `[[`, row))
  })
}

as_tableaux <- function(frame) {
  if (is.null(frame[["input"]]) || anyNA(frame$input)) {
    stop(failure("invalid_input", "tableaux: each row needs an input, in a column of that name"))
  }
  groups <- split(frame[names(frame) != "input"], factor(frame$input, unique(frame$input)))
  unname(Map(function(input, rows) list(input = input, candidates = rows), names(groups), groups))
}

as_text <- function(values) {
  if (!is.numeric(values)) {
    return(enc2utf8(as.character(values)))
  }
  # A rating of 0.1 stays "0.1", and a third keeps all its digits.
  short <- sprintf("%.15g", values)
  ifelse(is.na(values) | suppressWarnings(as.numeric(short)) == values, short, sprintf("%.17g", values))
}

# write.csv rounds, and spells out letters that the locale lacks.
as_csv <- function(frame) {
  cells <- function(column) {
    text <- as_text(if (is.logical(column)) as.integer(column) else column)
    if (!is.numeric(column)) text <- paste0('"', gsub('"', '""', text, fixed = TRUE), '"')
    replace(text, is.na(column), "")
  }
  rows <- do.call(paste, c(unname(lapply(frame, cells)), sep = ","))
  paste(c(paste(cells(names(frame)), collapse = ","), rows), collapse = "\n")
}
