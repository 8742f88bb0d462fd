//! The ways an engine call can fail.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Bad input. The message names the place and the cause.
    #[error("{0}")]
    Invalid(String),
    /// The job is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Puts the place where the fault lies before the message.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(format!("{place}: {cause}")),
            Self::TooLarge(cause) => Self::TooLarge(format!("{place}: {cause}")),
            Self::Cancelled => Self::Cancelled,
        }
    }
}

/// An [`Error::Invalid`] with a formatted message.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}

/// An [`Error::TooLarge`] with a formatted message.
#[macro_export]
macro_rules! too_large {
    ($($message:tt)*) => { $crate::Error::TooLarge(format!($($message)*)) };
}

/// "; did you mean …?" if one of `known` is close to `name`, or else nothing.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = excerpt(name).to_lowercase();
    known
        .into_iter()
        .map(|other| (strsim::normalized_damerau_levenshtein(&name, &other.to_lowercase()), other))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, other)| format!("; did you mean '{other}'?"))
}

/// The start of a user's text, short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
