//! The sandbox's stage with nothing running on it: the cloth is put where a run says that it was.

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::CascadeShadowConfig;
use bevy::prelude::*;
use bevy_egui::egui::{LayerId, Painter};
use bevy_egui::{EguiContexts, EguiGlobalSettings, EguiPrimaryContextPass, PrimaryEguiContext};
use image::RgbImage;

use super::framing::{Framing, bounds, has_exploded};
use super::renderer::Renderer;
use crate::export::{Frame, poses};
use crate::plugin::{ClothBody, DrawnMesh, Positions};
use crate::sandbox::notices::Notices;
use crate::sandbox::panel::{self, marks};
use crate::sandbox::session::Session;
use crate::sandbox::spring_view::Bob;
use crate::sandbox::{blow_up, camera, pace, scenery, stage};
use crate::scene::weight::bodies_in_order;
use crate::scene::{self, Headless, Part, Scene, Viewpoint};
use crate::sim::{FastestMode, Substeps};

/// Names and pins are as large, for the picture, as in a view this many points wide.
const VIEW_WIDTH: f32 = 900.0;

pub struct Studio {
    renderer: Renderer,
    framing: Framing,
    aspect: f32,
    /// In the order of a frame's vertices.
    puppets: Vec<Puppet>,
    /// In the order of the poses that end a frame's vertices.
    bodies: Vec<Entity>,
    /// For each copy, the time by which it will have taken another step, unless it has diverged.
    deadlines: Vec<f64>,
}

struct Puppet {
    entity: Entity,
    offset: Vec3,
    /// The diagonal of the box around it at rest; `None` for the spring.
    rest_size: Option<f32>,
    /// Its latest positions before any explosion.
    calm: Vec<Vec3>,
}

/// The line under each copy's name.
#[derive(Resource)]
struct Details(Vec<String>);

impl Studio {
    pub fn new(scene: &Scene, size: UVec2, framing: Framing) -> Result<Self, String> {
        let mut renderer = Renderer::new(size, (size.x as f32 / VIEW_WIDTH).max(0.5), |app, target| {
            app.add_plugins((scenery, panel::egui_plugin))
                .insert_resource(Session::new(scene.clone()))
                .insert_resource(Details(details(scene)))
                .add_systems(EguiPrimaryContextPass, annotate);
            app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
            // The dither is noise that nobody sees, and that would double the size of the file.
            let plain = (Tonemapping::None, DebandDither::Disabled);
            app.world_mut().spawn((Camera3d::default(), target, plain, PrimaryEguiContext));
        });
        let world = renderer.app.world_mut();
        let parts = if scene.spring.is_some() { scene::spawn(world, scene) } else { spawn_cloths(world, scene) };
        pace::show_latest_step(&mut world.resource_mut());
        let puppet = |(index, entity)| {
            let (copy, cloth) = (index / scene.cloths.len().max(1), index % scene.cloths.len().max(1));
            let calm = world.get::<Positions>(entity).map(|positions| positions.to_vec()).unwrap_or_default();
            let rest_size = scene.cloths.get(cloth).map(|_| bounds(&calm)).map(|(low, high)| low.distance(high));
            Puppet { entity, offset: scene.copy_offset(copy), rest_size, calm }
        };
        let puppets = parts.into_iter().enumerate().map(puppet).collect();
        let colliders = scene::colliders_in_order(world);
        let bodies = bodies_in_order(world, &colliders).into_iter().flatten().collect();
        let deadlines = vec![0.0; scene.copies().len()];
        let mut studio = Self { renderer, framing, aspect: size.x as f32 / size.y as f32, puppets, bodies, deadlines };
        // Puts up the lights, and shows now, not after the run, whether this adapter can draw the scene.
        studio.renderer.app.update();
        studio.aim(studio.framing.opening_view(scene, studio.aspect));
        studio.renderer.render()?;
        let notices = &studio.renderer.app.world().resource::<Notices>().0;
        notices.iter().for_each(|notice| eprintln!("warning: {}", notice.text));
        Ok(studio)
    }

    /// Marks each copy that has stopped for good.
    pub fn note_blow_ups(&mut self, frame: &Frame) {
        let world = self.renderer.app.world_mut();
        for (copy, (sample, deadline)) in frame.samples.iter().zip(&mut self.deadlines).enumerate() {
            match sample {
                Some(sample) => *deadline = sample.time + 0.5 / world.resource::<Session>().solver(copy).rate,
                None if frame.time > *deadline => world.resource_mut::<Details>().0[copy] = marks::BLEW_UP.into(),
                None => {}
            }
        }
    }

    /// `vertices` are a [`Frame`]'s, with the poses that [`WithBodies`](crate::export::WithBodies) adds.
    pub fn pose(&mut self, time: f64, vertices: &[Vec3]) {
        let world = self.renderer.app.world_mut();
        scene::go_to(world, time);
        let packed = vertices.len().saturating_sub(poses::packed_length(&world.resource::<Session>().scene));
        self.bodies
            .iter()
            .zip(poses::unpack(&vertices[packed..]))
            .for_each(|(&body, pose)| _ = world.entity_mut(body).insert(pose));
        let (mut parts, mut vertices) = (world.query::<(&ClothBody, &mut Positions)>(), vertices.iter());
        for puppet in &mut self.puppets {
            let Ok((body, mut positions)) = parts.get_mut(world, puppet.entity) else { continue };
            for (&particle, &vertex) in body.model.particle_of().iter().zip(vertices.by_ref()) {
                positions[particle as usize] = vertex - puppet.offset;
            }
            let Some(size) = puppet.rest_size else { continue };
            if has_exploded(&positions[..body.model.surface.used], size) {
                // As in the sandbox, where otherwise its triangles would fill the view.
                for (position, &calm) in positions.iter_mut().zip(&puppet.calm) {
                    *position = calm + blow_up::flight(*position - calm, size);
                }
            } else {
                puppet.calm.copy_from_slice(&positions);
            }
        }
    }

    pub fn shoot(&mut self) -> Result<RgbImage, String> {
        let world = self.renderer.app.world_mut();
        let mut corners = Vec::new();
        for puppet in &self.puppets {
            let used = world.get::<ClothBody>(puppet.entity).map_or(0, |body| body.model.surface.used);
            corners.extend(<[Vec3; 2]>::from(bounds(&puppet.calm[..used])).map(|corner| corner + puppet.offset));
        }
        let view = self.framing.follow(&world.resource::<Session>().scene, bounds(&corners), self.aspect);
        self.aim(view);
        self.renderer.render()
    }

    fn aim(&mut self, Viewpoint { position, target }: Viewpoint) {
        let (world, distance) = (self.renderer.app.world_mut(), position.distance(target));
        let place = Transform::from_translation(position).looking_at(target, Vec3::Y);
        if let Ok(eye) = world.query_filtered::<Entity, With<Camera3d>>().single(world) {
            let lens = Projection::from(camera::lens(distance, self.aspect));
            world.entity_mut(eye).insert((place, lens, stage::fog(distance)));
        }
        let mut lights = world.query::<(&mut DirectionalLight, &mut CascadeShadowConfig)>();
        lights.iter_mut(world).for_each(|light| stage::fit_shadows(light, distance));
    }
}

/// With no solvers, which would double the memory of a run.
fn spawn_cloths(world: &mut World, scene: &Scene) -> Vec<Entity> {
    scene::spawn_colliders(world, scene);
    let puppets = scene.all_cloths().map(|(part, cloth)| (part, ClothBody::new(cloth.model.clone()).at_rest()));
    puppets.map(|puppet| world.spawn((puppet, DrawnMesh::default(), Transform::default())).id()).collect()
}

fn details(scene: &Scene) -> Vec<String> {
    let (copies, mut start) = (scene.copies(), None);
    let details = copies.iter().enumerate().map(|(copy, variant)| {
        let mode = match variant.solver.settings.substeps {
            Substeps::Auto if copies.len() > 1 => start.get_or_insert_with(|| Headless::new(scene)).fastest_mode(copy),
            _ => FastestMode::default(),
        };
        marks::step_text(&variant.solver, &mode)
    });
    details.collect()
}

fn annotate(
    (mut egui, session, details): (EguiContexts, Res<Session>, Res<Details>),
    camera: Single<(&Camera, &GlobalTransform)>,
    cloths: Query<(&Part, &ClothBody, &DrawnMesh)>,
    bobs: Query<(&Bob, &Transform)>,
) -> Result {
    let context = egui.ctx_mut()?;
    let painter = Painter::new(context.clone(), LayerId::background(), context.viewport_rect());
    let canvas = marks::Canvas { painter, camera: *camera };
    for (part, body, drawn) in &cloths {
        let Some(entry) = session.scene.cloths.get(part.cloth) else { continue };
        for (_, vertices) in entry.pins.iter().zip(&entry.pinned).filter(|(pin, _)| !entry.is_hooked(pin)) {
            canvas.pins(drawn, vertices.iter().map(|&vertex| body.model.particle_of()[vertex as usize] as usize));
        }
    }
    canvas.names_of_copies(&session.scene, &details.0, &bobs);
    Ok(())
}
