//! What the viewer needs of the page round it. `assets/web/page.js` is the other side.

use bevy::prelude::*;

use crate::sandbox::picking::Addition;

/// Files that the user has picked or dropped together.
pub struct Delivery {
    /// `None` if they are to be opened in place of the running scene.
    pub addition: Option<Addition>,
    /// Each one's name, and its bytes or why there are none.
    pub files: Vec<(String, Result<Vec<u8>, String>)>,
}

pub trait Page: Send + Sync + 'static {
    /// Opens the browser's picker. A [`Delivery`] follows, unless the user cancels.
    fn pick(&self, addition: Option<Addition>);
    fn take_delivery(&self) -> Option<Delivery>;
    /// Whether files are being dragged over the page.
    fn has_files_over(&self) -> bool;
    fn download(&self, name: &str, text: &str);
    /// Puts these in the address, or with `None` takes them out.
    fn set_link(&self, scene: Option<&str>, method: Option<&str>);
    fn ask_before_leaving(&self, must_ask: bool);
    /// For the browser tests.
    fn offer_status(&self, json: &str);
}

#[derive(Resource, Deref)]
pub struct Host(pub Box<dyn Page>);
