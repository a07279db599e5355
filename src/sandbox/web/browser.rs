//! Starts the sandbox on the page's canvas, and calls `assets/web/page.js`.

use bevy::app::PanicHandlerPlugin;
use bevy::diagnostic::FrameCount;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
use wasm_bindgen::prelude::wasm_bindgen;

use super::page::{Delivery, Page};
use crate::sandbox::picking::Addition;
use crate::sandbox::{main_window, window_plugin};

/// The panel tells of a cloth that diverges.
const LOG_FILTER: &str = "bevy_drape=warn,bevy_drape::plugin::island=error";
/// By this frame the shaders have loaded and the view is drawn.
const FIRST_WHOLE_FRAME: u32 = 4;
/// What files are picked for. The page hands the number back with them.
const PURPOSES: [Option<Addition>; 3] = [None, Some(Addition::Cloth), Some(Addition::Collider)];

#[wasm_bindgen(js_namespace = drapePage)]
extern "C" {
    fn query() -> String;
    fn reveal();
    fn crash(detail: &str);
    fn pick(purpose: usize);
    #[wasm_bindgen(js_name = takeDelivery)]
    fn take_delivery() -> Option<PageDelivery>;
    #[wasm_bindgen(js_name = hasFilesOver)]
    fn has_files_over() -> bool;
    fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = setLink)]
    fn set_link(scene: Option<&str>, method: Option<&str>);
    #[wasm_bindgen(js_name = askBeforeLeaving)]
    fn ask_before_leaving(must_ask: bool);
    #[wasm_bindgen(js_name = offerStatus)]
    fn offer_status(json: &str);
}

#[wasm_bindgen]
extern "C" {
    type PageDelivery;
    #[wasm_bindgen(method, getter)]
    fn purpose(this: &PageDelivery) -> usize;
    #[wasm_bindgen(method, getter)]
    fn files(this: &PageDelivery) -> Vec<PageFile>;

    type PageFile;
    #[wasm_bindgen(method, getter)]
    fn name(this: &PageFile) -> String;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &PageFile) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, getter)]
    fn fault(this: &PageFile) -> String;
}

struct Browser;

impl Page for Browser {
    fn pick(&self, addition: Option<Addition>) {
        pick(PURPOSES.iter().position(|&purpose| purpose == addition).unwrap_or_default());
    }

    fn take_delivery(&self) -> Option<Delivery> {
        let delivery = take_delivery()?;
        let files = delivery.files().into_iter().map(|file| (file.name(), file.bytes().ok_or_else(|| file.fault())));
        Some(Delivery { addition: PURPOSES[delivery.purpose()], files: files.collect() })
    }

    fn has_files_over(&self) -> bool {
        has_files_over()
    }

    fn download(&self, name: &str, text: &str) {
        download(name, text);
    }

    fn set_link(&self, scene: Option<&str>, method: Option<&str>) {
        set_link(scene, method);
    }

    fn ask_before_leaving(&self, must_ask: bool) {
        ask_before_leaving(must_ask);
    }

    fn offer_status(&self, json: &str) {
        offer_status(json);
    }
}

/// Returns at once, and leaves the sandbox running.
pub fn main() {
    std::panic::set_hook(Box::new(|panic| crash(&panic.to_string())));
    let window = Window { canvas: Some("#view".into()), fit_canvas_to_parent: true, ..main_window() };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.build().disable::<PanicHandlerPlugin>().set(window_plugin(window)).set(LogPlugin {
        level: Level::ERROR,
        filter: LOG_FILTER.into(),
        ..default()
    }));
    app.insert_resource(RenderErrorHandler(|error, world, _| {
        crash(&format!("The graphics adapter failed ({:?}). {}", error.ty, error.description));
        world.write_message(AppExit::error());
        RenderErrorPolicy::StopRendering
    }));
    super::furnish(&mut app, Browser, &query());
    app.add_systems(Last, (|| reveal()).run_if(|frame: Res<FrameCount>| frame.0 == FIRST_WHOLE_FRAME)).run();
}
