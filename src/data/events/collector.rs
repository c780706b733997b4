//! The collector's database.

/// Refuses the file: this build reads no databases.
pub fn pages(path: &std::path::Path, _: &crate::data::Request) -> crate::Result<crate::data::Trials> {
    Err(crate::Error::unreadable(path, "this build has no collector"))
}
