\name{wugd_connect}
\alias{wugd_connect}
\alias{wugd_file}
\alias{wugd}
\title{Connect to a wugd server}
\description{
  \code{wugd_connect} gives a function for every operation on the server's \file{/docs} page, named
  by its operation ID. \code{wugd_file} sends a file in any format that wugd reads.
}
\usage{
wugd_connect(url, key = NULL, timeout = 120, ca_file = NULL)
wugd_file(path, ...)
}
\arguments{
  \item{url}{The server's address, as \command{wugd serve} prints it.}
  \item{key}{What \command{wugd key} prints. Predictions from public models need none.}
  \item{timeout}{Each call's deadline in seconds, retries included. A call may give its own.}
  \item{ca_file}{The certificate that signed the server's, if that is private.}
  \item{path}{A file on this machine.}
  \item{...}{How to read it: \code{sheet}, \code{range}, \code{encoding} or \code{decimal}.}
}
\value{
  A list of functions. Each takes the parts of its path and its required fields by position or by
  name, and the rest by name. A data frame may stand for any file.

  Each gives a list, in which numbers by constraint are named vectors and lists of records are data
  frames. A result's warnings are raised as R's. With \code{simplify = FALSE} it is plain lists.
  \code{wait(job, timeout = Inf)} gives the result of a job from \code{submit_job}.

  Errors have the class \code{wugd_error} and one for their code, such as \code{wugd_invalid_input}.
}
\examples{
\dontrun{
wugd <- wugd_connect(Sys.getenv("WUGD_URL"), Sys.getenv("WUGD_KEY"))
wugd$predict("hungarian", "hotel")$predictions
wugd$fit(wugd_file("tableaux.txt"), sigma = 10)$weights
}
}
