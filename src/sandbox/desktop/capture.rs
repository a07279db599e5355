//! Pictures of the view, without the panel.

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use image::RgbImage;
use image::imageops::{self, FilterType};

/// The whole window, and the part of it that is the view.
pub struct Capture {
    window: Image,
    view: URect,
}

/// The part of the window that shows the scene, in pixels.
pub fn view(world: &mut World) -> URect {
    let mut cameras = world.query_filtered::<&Camera, With<Camera3d>>();
    cameras.iter(world).find_map(Camera::physical_viewport_rect).unwrap_or(URect::new(0, 0, 1, 1))
}

/// Captures this frame. `then` gets the picture a few frames later.
pub fn take(world: &mut World, then: impl FnOnce(&mut World, Capture) + Send + Sync + 'static) {
    let (view, mut then) = (view(world), Some(then));
    world.spawn(Screenshot::primary_window()).observe(move |taken: On<ScreenshotCaptured>, mut commands: Commands| {
        if let Some(then) = then.take() {
            let capture = Capture { window: taken.image.clone(), view };
            commands.queue(move |world: &mut World| then(world, capture));
        }
    });
}

impl Capture {
    pub fn picture(self) -> Result<RgbImage, String> {
        let window = self.window.try_into_dynamic().map_err(|error| error.to_string())?;
        let URect { min, max } = self.view;
        Ok(window.crop_imm(min.x, min.y, max.x - min.x, max.y - min.y).into_rgb8())
    }

    /// Scaled to `size`, and cropped to the middle if the view has other proportions.
    pub fn picture_of_size(self, size: UVec2) -> Result<RgbImage, String> {
        let whole = self.picture()?;
        let own = UVec2::from(whole.dimensions());
        let kept = (size.as_vec2() * (own.as_vec2() / size.as_vec2()).min_element()).round().as_uvec2().min(own);
        let corner = (own - kept) / 2;
        let middle = imageops::crop_imm(&whole, corner.x, corner.y, kept.x, kept.y);
        Ok(imageops::resize(&*middle, size.x, size.y, FilterType::CatmullRom))
    }
}
