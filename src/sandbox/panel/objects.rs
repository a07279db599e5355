//! The scene's cloths and colliders.

pub fn show(
    _: &mut bevy_egui::egui::Ui,
    _: &mut crate::sandbox::session::Session,
    _: &mut super::colliders::Colliders,
) {
}
