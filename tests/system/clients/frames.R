# Data frames in and out, with answers worked out by hand or by R itself.
library(wugd)
wugd <- wugd_connect(Sys.getenv("WUGD_URL"), Sys.getenv("WUGD_KEY"))
same <- function(found, expected) isTRUE(all.equal(found, expected, tolerance = 1e-6))

# Labels that CSV or jsonlite might mangle, factors, and NA for no marks.
tableaux <- data.frame(
  Input = factor(c("NA", "NA")), Output = c("NA", "\u0283a,\"a\""), Frequency = c(1e5 / 3, 1e5),
  "*Coda" = c(1, NA), check.names = FALSE
)
fit <- wugd$fit(tableaux, predictions = TRUE)
stopifnot(
  same(fit$weights, c("*Coda" = log(3))),
  identical(fit$predictions$input, c("NA", "NA")),
  identical(fit$predictions$output, tableaux$Output),
  identical(fit$predictions$frequency, tableaux$Frequency),
  same(fit$predictions$probability, c(0.25, 0.75))
)

# Two-candidate MaxEnt is logistic regression.
wins <- c(30, 12, 7)
losses <- c(10, 2, 1)
marks <- cbind(A = c(1, 1, 0), B = c(0, 1, 1))
tableaux <- data.frame(
  input = rep(c("x", "y", "z"), each = 2), output = c("won", "lost"),
  frequency = c(rbind(wins, losses)), A = c(rbind(0, marks[, "A"])), B = c(rbind(0, marks[, "B"]))
)
model <- glm(cbind(wins, losses) ~ 0 + A + B, binomial, data.frame(marks), epsilon = 1e-14)
path <- tempfile()
write.csv(tableaux, path, row.names = FALSE)
for (data in list(tableaux, wugd_file(path))) {
  fit <- wugd$fit(data)
  stopifnot(same(fit$weights, coef(model)), same(fit$standard_errors, sqrt(diag(vcov(model)))))
}
stopifnot(
  same(fit$wald["B", "p"], coef(summary(model))["B", "Pr(>|z|)"]),
  same(wugd$evaluate(tableaux, weights = rev(fit$weights))$log_likelihood, fit$log_likelihood),
  same(wugd$fit(tableaux, fixed = c(B = 0))$weights, c(A = log(42 / 12), B = 0)),
  identical(
    wugd$fit(tableaux, sigma = c(1, 2))$weights, wugd$fit(tableaux, sigma = c(B = 2, A = 1))$weights
  ),
  identical(wugd$wait(wugd$submit_job("fit", list(data = tableaux)))$weights, fit$weights)
)

# What `tableau` gives can be fitted.
made <- wugd$tableau("hotel", grammar = "hungarian")
stopifnot(identical(names(made$tableaux), c("input", "output", made$constraints)))
observed <- cbind(made$tableaux[1:2], frequency = c(1, 3), made$tableaux[-(1:2)])
fit <- suppressWarnings(wugd$fit(observed, predictions = TRUE))
stopifnot(same(fit$predictions$probability, c(0.25, 0.75)))

own <- data.frame(input = c("tok", "tok", "bot"), output = c("toknak", "toknek", "botnak"))
predicted <- wugd$predict("hungarian", tableaux = own)$predictions
stopifnot(identical(predicted[1:2], own), predicted$probability[3] == 1)

# Neither may pass for marks.
refused <- function(call) inherits(tryCatch(call, error = identity), "wugd_invalid_input")
nested <- tableaux
nested$C <- cbind(1:6, 6:1)
stopifnot(refused(wugd$fit(nested)), refused(wugd$fit(transform(tableaux, A = A / B * B))))

# An experiment, from its file to a fit of its export.
name <- basename(tempfile())
file <- 'model = "hungarian"
consent = "Yes?"
items = [{ input = "h\u00edd" }]
fillers = [{ input = "007", options = ["NA", "T"] }]'
invisible(wugd$create_experiment(text = file, name = name))
for (suffix in c("nak", "nak", "nek")) {
  joined <- wugd$join_experiment(name, consent = TRUE)
  choices <- ifelse(joined$trials$input == "007", "NA", paste0("h\u00edd", suffix))
  for (row in 1:2) wugd$respond(joined, joined$trials$trial[row], choice = choices[row], rt = 812.5)
}
responses <- wugd$export_experiment(name)
weights <- function(...) suppressWarnings(wugd$fit_responses(..., sigma = 1))$weights
stopifnot(
  identical(responses$choice[responses$input == "007"], rep("NA", 3)),
  sum(responses$choice == "h\u00eddnak") == 2,
  identical(responses$rt, rep(812.5, 6)),
  same(weights(files = responses, grammar = "hungarian"), weights(experiment = name)),
  grepl("<html", wugd$report("fit", wugd$fit(tableaux, simplify = FALSE))$html),
  wugd$delete_experiment(name, with_participants = TRUE)$participants == 3
)

set.seed(1)
before <- .Random.seed
stopifnot(
  nrow(wugd$list_jobs(limit = 1)$jobs) == 1,
  "hungarian" %in% wugd$list_models()$models$name,
  inherits(tryCatch(wugd$fit(cbind(tableaux, C = 0)), warning = identity), "wugd_warning"),
  refused(wugd$fit(tableaux, sigma = NA)),
  refused(wugd$fit(tableaux, 10)),
  inherits(tryCatch(wugd$fi, error = identity), "wugd_not_found"),
  identical(.Random.seed, before)
)
