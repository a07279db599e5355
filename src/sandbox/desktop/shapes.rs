//! The cloths' vertices as an export takes them.

use bevy::ecs::system::{SystemParam, SystemState};
use bevy::prelude::*;

use crate::plugin::{ClothBody, Positions};
use crate::sandbox::blow_up::{Burst, Calm};
use crate::scene::{Part, Scene};

type Shape<'a> = (&'a Part, &'a ClothBody, &'a Positions, Option<&'a Calm>, Has<Burst>);

#[derive(SystemParam)]
pub struct Shapes<'w, 's>(Query<'w, 's, Shape<'static>>);

impl Shapes<'_, '_> {
    pub fn vertices_in(world: &mut World, scene: &Scene) -> Vec<Vec3> {
        SystemState::<Shapes>::new(world).get(world).map(|shapes| shapes.vertices(scene)).unwrap_or_default()
    }

    /// For a [`Frame`](crate::export::Frame). A copy that has blown up gives its last calm shape, since its burst is only for show.
    pub fn vertices(&self, scene: &Scene) -> Vec<Vec3> {
        let mut vertices = Vec::new();
        for (part, body, positions, calm, has_burst) in self.0.iter().sort::<&Part>() {
            let now: Vec<Vec3> = match calm.filter(|_| has_burst) {
                Some(calm) => calm.positions().into(),
                None => body.before_tick_end(positions, 0.0).collect(),
            };
            let offset = scene.copy_offset(part.copy);
            vertices.extend(body.source_vertices(&now).into_iter().map(|vertex| vertex + offset));
        }
        vertices
    }
}
