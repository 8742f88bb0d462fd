# R's values as a request. R has no scalars, so the schema says whether "wug" is a list of one.

wugd_file <- function(path, ...) {
  if (!utils::file_test("-f", path)) stop(failure("invalid_input", paste0(path, ": no such file")))
  content <- readBin(path, "raw", file.size(path))
  structure(list(content = content, name = basename(path), ...), class = "wugd_file")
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
  item <- forms(array$items, schemas)[[1]]$properties
  if (is_file(item) && inherits(value, c("data.frame", "wugd_file"))) value <- list(value)
  if (is_file(fields) && is.character(value) && is.null(names(value))) {
    stop(failure("invalid_input", "give a file as wugd_file(path), or as a data frame"))
  }
  if (is.data.frame(value)) {
    if (is_file(fields)) {
      return(list(text = as_csv(value), decimal = "point", name = "data frame"))
    }
    value <- if ("candidates" %in% names(item)) as_tableaux(value) else as_rows(value)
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

is_file <- function(fields) all(c("text", "decimal") %in% names(fields))

to_json <- function(value) enc2utf8(jsonlite::toJSON(value, auto_unbox = TRUE, digits = I(17)))

as_rows <- function(frame) {
  check_columns(frame)
  lapply(seq_len(nrow(frame)), function(row) {
    Filter(function(cell) !isTRUE(is.na(cell)), lapply(frame, `[[`, row))
  })
}

# As `aggregate` makes them. Such a column would be recycled into more rows.
check_columns <- function(frame) {
  for (name in names(Filter(function(column) NCOL(column) > 1 || is.data.frame(column), frame))) {
    stop(failure("invalid_input", paste("the column", name, "holds a table; cbind() its columns")))
  }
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
  check_columns(frame)
  cells <- function(column) {
    text <- as_text(if (is.logical(column)) as.integer(column) else column)
    if (!is.numeric(column)) text <- paste0('"', gsub('"', '""', text, fixed = TRUE), '"')
    # NaN is a calculation gone wrong. As an empty cell it would count as no marks.
    replace(text, is.na(column) & !text %in% "NaN", "")
  }
  rows <- do.call(paste, c(unname(lapply(frame, cells)), sep = ","))
  paste(c(paste(cells(names(frame)), collapse = ","), rows), collapse = "\n")
}
