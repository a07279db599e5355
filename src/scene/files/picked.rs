//! The files that the user has handed to a web page, which stand in for the disk.
//!
//! A browser tells a file's name but not its folder, so every path that ends in that name means it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use crate::scene::text::folded;

/// Whether there is no disk besides.
pub const ARE_ALL: bool = cfg!(target_family = "wasm");

thread_local! {
    /// By folded name. A page has only one thread.
    static FILES: RefCell<BTreeMap<String, Rc<Vec<u8>>>> = const { RefCell::new(BTreeMap::new()) };
}

/// It replaces any earlier file of that name.
#[cfg(any(feature = "web", test))]
pub fn keep(name: &str, bytes: Vec<u8>) {
    FILES.with_borrow_mut(|files| files.insert(folded(name), Rc::new(bytes)));
}

pub fn find(path: &Path) -> Option<Rc<Vec<u8>>> {
    let name = folded(&path.file_name()?.to_string_lossy());
    FILES.with_borrow(|files| files.get(&name).cloned())
}
