//! Bevy's renderer, drawing into memory one frame at a time.

use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::camera::{ImageRenderTarget, RenderTarget};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{PipelineCache, TextureFormat, TextureUsages};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use image::RgbImage;
use web_time::Instant;

/// Meshes, materials and fonts each take a frame to reach the renderer.
const WARM_UP_FRAMES: u32 = 4;
/// Shaders that are not ready after this long never will be.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Renderer {
    /// Its clocks stand still.
    pub app: App,
    canvas: Handle<Image>,
    frames: u32,
    pipelines: usize,
}

/// What the graphics driver objected to.
#[derive(Resource)]
struct Fault(String);

/// One line that says what to install, if nothing here can draw.
pub fn what_adapter_is_missing() -> Option<String> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let backends = wgpu::Backends::from_env().unwrap_or(wgpu::Backends::all());
    bevy::tasks::block_on(instance.enumerate_adapters(backends)).is_empty().then(|| {
        "No graphics adapter: install your card's driver, or on Debian and Ubuntu mesa-vulkan-drivers and libvulkan1.".into()
    })
}

impl Renderer {
    /// `furnish` is given the app, and the target for its camera, on which a point is `scale_factor` pixels.
    pub fn new(size: UVec2, scale_factor: f32, furnish: impl FnOnce(&mut App, RenderTarget)) -> Self {
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>()
            // These belong to the process, which may have several renderers.
            .disable::<LogPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins(plugins).insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        app.insert_resource(RenderErrorHandler(|error, world, _| {
            let detail = error.description.split_whitespace().collect::<Vec<_>>().join(" ");
            world.insert_resource(Fault(format!("the graphics adapter failed ({:?}) {detail}", error.ty)));
            RenderErrorPolicy::StopRendering
        }));
        let mut canvas = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        canvas.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let canvas = app.world_mut().resource_mut::<Assets<Image>>().add(canvas);
        furnish(&mut app, RenderTarget::Image(ImageRenderTarget { handle: canvas.clone(), scale_factor }));
        app.finish();
        app.cleanup();
        Self { app, canvas, frames: 0, pipelines: 0 }
    }

    /// The world as it now is. A frame that asked for a new shader may have left something out, and is drawn again.
    pub fn render(&mut self) -> Result<RgbImage, String> {
        let started = Instant::now();
        loop {
            self.app.update();
            self.frames += 1;
            if let Some(Fault(cause)) = self.app.world().get_resource() {
                return Err(cause.trim_end().into());
            }
            let cache = self.app.sub_app(RenderApp).world().resource::<PipelineCache>();
            let known = std::mem::replace(&mut self.pipelines, cache.pipelines().count());
            if self.frames > WARM_UP_FRAMES && known == self.pipelines && cache.waiting_pipelines().next().is_none() {
                return self.read_back();
            }
            if started.elapsed() > PATIENCE {
                return Err("the graphics adapter did not compile the shaders".into());
            }
        }
    }

    fn read_back(&self) -> Result<RgbImage, String> {
        let world = self.app.sub_app(RenderApp).world();
        let device = world.resource::<RenderDevice>().wgpu_device();
        let canvas = world.resource::<RenderAssets<GpuImage>>().get(&self.canvas).ok_or("nothing was drawn")?;
        let extent = canvas.texture.size();
        let stride = (4 * extent.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(extent.height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..default() };
        let mut encoder = device.create_command_encoder(&default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(canvas.texture.as_image_copy(), destination, extent);
        world.resource::<RenderQueue>().submit([encoder.finish()]);

        let (sender, receiver) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        let is_done = device.poll(wgpu::PollType::wait_indefinitely()).is_ok();
        if !is_done || !receiver.recv().is_ok_and(|mapped| mapped.is_ok()) {
            return Err("the graphics adapter did not hand the picture back".into());
        }
        let bytes = buffer.get_mapped_range(..);
        Ok(RgbImage::from_fn(extent.width, extent.height, |x, y| {
            let start = y as usize * stride as usize + 4 * x as usize;
            [bytes[start], bytes[start + 1], bytes[start + 2]].into()
        }))
    }
}
