//! The cloths' vertices as an export takes them.

use std::path::Path;
use std::sync::Arc;

use bevy::ecs::system::{SystemParam, SystemState};
use bevy::prelude::*;

use crate::export::{Detail, Format, Frame, Output, Tearable, WithBodies, WriteError};
use crate::plugin::{ClothBody, Positions};
use crate::sandbox::blow_up::{Burst, Calm};
use crate::scene::{Part, Sample, Scene};
use crate::sim::Model;

type Shape<'a> = (&'a Part, &'a ClothBody, &'a Positions, Option<&'a Calm>, Has<Burst>);

/// Those of a [`Frame`].
#[derive(Default)]
pub struct Vertices {
    vertices: Vec<Vec3>,
    models: Vec<Arc<Model>>,
}

impl Vertices {
    pub fn frame<'a>(&'a self, time: f64, samples: &'a [Option<Sample>], bodies: &'a [Transform]) -> Frame<'a> {
        Frame { time, samples, vertices: &self.vertices, models: &self.models, bodies }
    }
}

/// For a cloth that the user may tear or cut at any time.
pub fn open(path: &Path, format: Format, scene: &Scene, detail: Detail) -> Result<Box<dyn Output>, WriteError> {
    let own_path = path.to_owned();
    let open = move |scene: &Scene| {
        let output = format.open(&own_path, scene, detail)?;
        Ok(if format == Format::Glb { WithBodies::around(output, scene, false) } else { output })
    };
    if format.has_shape() {
        Ok(Box::new(Tearable::new(path, scene, format.is_still(path), open)?))
    } else {
        open(scene)
    }
}

#[derive(SystemParam)]
pub struct Shapes<'w, 's>(Query<'w, 's, Shape<'static>>);

impl Shapes<'_, '_> {
    pub fn vertices_in(world: &mut World, scene: &Scene) -> Vertices {
        SystemState::<Shapes>::new(world).get(world).map(|shapes| shapes.vertices(scene)).unwrap_or_default()
    }

    /// A copy that has blown up gives its last calm shape, since its burst is only for show.
    pub fn vertices(&self, scene: &Scene) -> Vertices {
        let (mut vertices, mut models) = (Vec::new(), Vec::new());
        for (part, body, positions, calm, has_burst) in self.0.iter().sort::<&Part>() {
            let now: Vec<Vec3> = match calm.filter(|_| has_burst) {
                Some(calm) => calm.positions().into(),
                None => body.before_tick_end(positions, 0.0).collect(),
            };
            let offset = scene.copy_offset(part.copy);
            vertices.extend(body.source_vertices(&now).into_iter().map(|vertex| vertex + offset));
            models.push(body.model.clone());
        }
        Vertices { vertices, models }
    }
}
