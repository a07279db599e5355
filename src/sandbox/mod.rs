//! x
pub fn what_is_missing() -> Option<String> {
    None
}
pub fn open(_: crate::scene::Scene, _: Option<std::path::PathBuf>) -> Result<(), String> {
    Ok(())
}
