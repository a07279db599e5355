//! The scene file's cloths and colliders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::*;

use super::cloth::{ClothEntry, ClothRecipe, ClothSource};
use super::fields::{Field, Read};
use super::files::locate;
use super::library::Library;
use super::look::Looks;
use super::mesh::{LoadedMesh, MeshFile, Role, Up};
use super::motion::Motion;
use super::read_values::{colour, fabric, grid, path, pin, region};
use super::{ColliderEntry, Scene, Selector, likely_unit};
use crate::plugin::{Cloth, ClothCollider, to_pose, to_vec3};
use crate::sim::shape::MAX_GRAIN;
use crate::sim::{ClothError, ColliderMesh, ColliderShape, Fabric, MAX_PARTICLES, Obstacle, Region};
use crate::units::{brief, count};

const PLACEMENT_KEYS: [&str; 5] = ["position", "rotation", "scale", "up", "node"];
const CLOTH_KEYS: [&str; 10] =
    ["grid", "mesh", "color", "texture", "velocity", "fabric", "grain", "regions", "self_collision", "pins"];
const SHAPE_KEYS: [&str; 5] = ["plane", "sphere", "capsule", "box", "mesh"];
const MAX_PINS: usize = 10_000;
const MAX_REGIONS: usize = 1000;
/// A region, or a pin that lists no vertices, may test every vertex of its cloth and select them all.
const MAX_PIN_TESTS: u64 = 100_000_000;
const MAX_WARNINGS: usize = 20;
/// rad
const NOTICEABLE_TURN: f32 = 0.05;

/// Cloth less deep than this, m, is out of a plane within a few steps.
const NOTICEABLE_DEPTH: f32 = 0.01;

/// Reads bodies one after another, and keeps what they have in common.
pub struct Bodies<'a> {
    folder: &'a Path,
    library: &'a mut Library,
    copies: u64,
    particles: u64,
    pin_tests: u64,
    collider_vertices: usize,
    collider_meshes: Vec<(ColliderMesh, Arc<LoadedMesh>)>,
    /// The file and the placement of each cloth that is a mesh.
    cloth_meshes: Vec<(MeshFile, Transform)>,
    angles: Vec<Vec3>,
    warnings: Vec<String>,
    untold_warnings: usize,
}

impl<'a> Bodies<'a> {
    pub fn new(folder: &'a Path, copies: usize, library: &'a mut Library) -> Self {
        Self {
            folder,
            library,
            copies: copies as u64,
            particles: 0,
            pin_tests: 0,
            collider_vertices: 0,
            collider_meshes: Vec::new(),
            cloth_meshes: Vec::new(),
            angles: Vec::new(),
            warnings: Vec::new(),
            untold_warnings: 0,
        }
    }

    /// Gives the scene what was gathered on the way.
    pub fn finish(mut self, scene: &mut Scene) {
        self.warnings.extend((self.untold_warnings > 0).then(|| format!("and {} more", self.untold_warnings)));
        (scene.warnings, scene.files) = (self.warnings, self.library.files.list());
        (scene.collider_meshes, scene.written_angles) = (self.collider_meshes, self.angles);
    }

    pub fn recipe(&mut self, table: &Field) -> Read<ClothRecipe> {
        table.allow(&[&CLOTH_KEYS[..], &PLACEMENT_KEYS].concat())?;
        let source = match table.one_of(&["grid", "mesh"])? {
            Some(("mesh", field)) => ClothSource::Mesh(self.mesh(&field, table, Role::Cloth)?),
            Some((_, field)) => grid(&field)?,
            None => ClothSource::DEFAULT_GRID,
        };
        self.particles = self.particles.saturating_add(source.vertex_count().saturating_mul(self.copies));
        if self.particles > MAX_PARTICLES as u64 {
            return Err(source_field(table).refusal(ClothError::TooManyParticles(self.particles)));
        }
        let pins = table.tables("pins", MAX_PINS, |pin_table| pin(pin_table, &source))?;
        let fabric = table.optional("fabric", |field| fabric(field, Fabric::default()))?.unwrap_or_default();
        let regions = table.tables("regions", MAX_REGIONS, |region_table| region(region_table, &source, fabric))?;
        let searches = pins.iter().filter(|pin| !matches!(pin.selector, Selector::Vertices(_))).count();
        self.pin_tests += (searches + regions.len()) as u64 * source.vertex_count() * self.copies;
        if self.pin_tests > MAX_PIN_TESTS {
            return Err(table.error(format!("pins and regions times vertices is over the limit of {MAX_PIN_TESTS}")));
        }
        let texture = table.optional("texture", |field| self.file(field))?;
        let colour = table.optional("color", colour)?;
        let (looks, warnings) = Looks::new(source.loaded(), colour, texture.as_deref(), self.library);
        for warning in warnings {
            self.warn(&table.get("texture").unwrap_or_else(|| source_field(table)), warning);
        }
        let placement = self.placement(table)?;
        if let ClothSource::Mesh(loaded) = &source {
            self.cloth_meshes.push((loaded.file.clone(), placement));
        }
        Ok(ClothRecipe {
            placement,
            velocity: table.optional("velocity", Field::vec3)?.unwrap_or_default(),
            cloth: Cloth {
                grain: table
                    .optional("grain", |field| field.within((-MAX_GRAIN).into(), MAX_GRAIN.into()))?
                    .unwrap_or(0.0) as f32,
                self_collision: table.optional("self_collision", Field::flag)?.unwrap_or_default(),
                ..Cloth::new(fabric)
            },
            colour,
            looks,
            texture,
            regions,
            pins,
            source,
        })
    }

    /// From the recipe that `table` gave.
    pub fn build(&mut self, recipe: ClothRecipe, table: &Field, colliders: &[ColliderEntry]) -> Read<ClothEntry> {
        let entry = recipe.build().map_err(|error| source_field(table).refusal(error))?;
        let pin_tables = table.tables("pins", MAX_PINS, |pin_table| Ok(pin_table.clone()))?;
        for (pin_table, &vertices) in pin_tables.iter().zip(&entry.pin_sizes) {
            if vertices == 0 || vertices == entry.mesh.shape.vertices().len() {
                let which = if vertices == 0 { "no" } else { "every" };
                self.warn(pin_table, format!("this pin selects {which} vertex"));
            }
        }
        let region_tables = table.tables("regions", MAX_REGIONS, |region_table| Ok(region_table.clone()))?;
        for ((region_table, region), &faces) in region_tables.iter().zip(&entry.regions).zip(&entry.region_sizes) {
            if faces == 0 {
                self.warn(region_table, "this region has no face whose corners are all selected".into());
            } else if region.region == Region::default() {
                self.warn(region_table, "this region changes nothing; give it a `fabric`, `shrink` or `grain`".into());
            }
        }
        if let Some(mesh) = table.get("mesh")
            && let loose @ 1.. = entry.loose_pieces()
        {
            self.warn(&mesh, format!("no pin holds {} of this mesh, which will fall", count(loose, "separate piece")));
        }
        if let Some(rotation) = table.get("rotation").filter(Field::is_implied)
            && entry.placement.rotation.angle_between(Quat::IDENTITY) > NOTICEABLE_TURN
        {
            let advice = r#"--set "cloth.0.rotation=[0,0,0]" hangs it as it stands"#;
            self.warn(&rotation, format!("this mesh is flat, so it is laid level to swing; {advice}"));
        }
        let mut depths = colliders.iter().map(|collider| depth_in_plane(&entry, collider)).enumerate();
        if let Some((index, depth)) = depths.find(|&(_, depth)| depth > NOTICEABLE_DEPTH) {
            let (depth, advice) = (brief(depth.into()), "which is solid behind its face; move one of them");
            self.warn(table, format!("this cloth starts {depth} m inside the plane collider.{index}, {advice}"));
        }
        if let Some(index) = colliders.iter().position(|collider| is_wholly_inside(&entry, collider)) {
            let advice = "which will push it out; move it, or make the room from a `mesh` with `hollow = true`";
            self.warn(table, format!("this cloth starts wholly inside the solid collider.{index}, {advice}"));
        }
        // Whoever gives a scale has thought about the size.
        if let (Some(mesh), None) = (table.get("mesh"), table.get("scale"))
            && let Some(advice) = likely_unit((entry.bounds.1 - entry.bounds.0).max_element(), 1.0)
        {
            self.warn(&mesh, advice);
        }
        Ok(entry)
    }

    pub fn collider(&mut self, table: &Field) -> Read<ColliderEntry> {
        table.allow(&[&SHAPE_KEYS[..], &PLACEMENT_KEYS, &["spin", "friction", "path", "hollow"]].concat())?;
        let Some((kind, field)) = table.one_of(&SHAPE_KEYS)? else {
            return Err(table.error(format!("a collider needs one of: {}", SHAPE_KEYS.join(", "))));
        };
        let length = |field: &Field| Ok(field.within(1e-4, 1e4)? as f32);
        let measure = |key: &str, default: f32| Ok(field.optional(key, length)?.unwrap_or(default));
        let shape = match kind {
            "plane" => field.allow(&[]).map(|()| ColliderShape::Plane)?,
            "sphere" => {
                field.allow(&["radius"]).and_then(|()| Ok(ColliderShape::Sphere { radius: measure("radius", 0.3)? }))?
            }
            "capsule" => {
                field.allow(&["radius", "length"])?;
                let length = field.optional("length", |field| field.within(0.0, 1e4))?.unwrap_or(0.5) as f32;
                ColliderShape::Capsule { radius: measure("radius", 0.1)?, length }
            }
            "box" => {
                field.allow(&["size"])?;
                ColliderShape::Box { size: field.optional("size", |size| size.array(length))?.unwrap_or([0.5; 3]) }
            }
            _ => ColliderShape::Mesh(self.collider_mesh(&field, table)?),
        };
        let shape = match (table.optional("hollow", |field| Ok(field.flag()?.then(|| field.clone())))?.flatten(), shape)
        {
            (Some(_), ColliderShape::Mesh(mesh)) => ColliderShape::Mesh(mesh.hollow()),
            (Some(field), _) => return Err(field.error("only a `mesh` can be hollow")),
            (None, shape) => shape,
        };
        let friction = table.optional("friction", |field| field.within(0.0, 10.0))?;
        let friction = friction.map_or(Obstacle::USUAL_FRICTION, |friction| friction as f32);
        let motion = Motion {
            start: self.placement(table)?,
            spin: self.degrees(table, "spin")?.map(f32::to_radians),
            path: table.optional("path", path)?.unwrap_or_default(),
        };
        if self.holds_a_cloth(&shape, motion.start) {
            self.warn(&field, "this collider includes a cloth's own mesh; choose the body with `node`".into());
        }
        Ok(ColliderEntry { collider: ClothCollider { shape, friction }, motion })
    }

    /// A garment and its wearer often come from one file.
    fn holds_a_cloth(&self, shape: &ColliderShape, placement: Transform) -> bool {
        let mut sources = self.collider_meshes.iter();
        let source = sources.find(|(mesh, _)| matches!(shape, ColliderShape::Mesh(own) if own.has_triangles_of(mesh)));
        source.map(|(_, loaded)| &loaded.file).is_some_and(|own| {
            self.cloth_meshes.iter().any(|(file, place)| {
                (&file.path, file.up, *place) == (&own.path, own.up, placement)
                    && (own.node.is_none() || own.node == file.node)
            })
        })
    }

    fn warn(&mut self, field: &Field, cause: String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(field.error(cause).to_string());
        } else {
            self.untold_warnings += 1;
        }
    }

    fn file(&self, field: &Field) -> Read<PathBuf> {
        match field.text()? {
            name if name.trim().is_empty() => Err(field.error("expected the name of a file, found no text")),
            name => Ok(locate(if field.is_argument() { Path::new("") } else { self.folder }, name)),
        }
    }

    /// The mesh that `field` names, with the `node` and `up` of `table`.
    fn mesh(&mut self, field: &Field, table: &Field, role: Role) -> Read<Arc<LoadedMesh>> {
        let up = table.optional("up", |field| field.choice(Up::NAMED.into_iter()))?.unwrap_or_default();
        let file = MeshFile { path: self.file(field)?, node: table.optional("node", Field::name)?, up };
        let loaded = self.library.mesh(file, role).map_err(|error| field.file_error(error))?;
        loaded.warnings.iter().for_each(|warning| self.warn(field, warning.clone()));
        Ok(loaded)
    }

    /// Colliders of one mesh share its search tree.
    fn collider_mesh(&mut self, field: &Field, table: &Field) -> Read<ColliderMesh> {
        let loaded = self.mesh(field, table, Role::Collider)?;
        if let Some((mesh, _)) = self.collider_meshes.iter().find(|(_, other)| Arc::ptr_eq(other, &loaded)) {
            return Ok(mesh.clone());
        }
        self.collider_vertices += loaded.mesh.shape.vertices().len();
        if self.collider_vertices > MAX_PARTICLES {
            return Err(field.error(format!("the colliders' meshes are over the limit of {MAX_PARTICLES} vertices")));
        }
        let mesh = ColliderMesh::new(&loaded.mesh.shape).map_err(|error| field.refusal(error))?;
        self.collider_meshes.push((mesh.clone(), loaded));
        Ok(mesh)
    }

    fn placement(&mut self, table: &Field) -> Read<Transform> {
        for (key, advice) in [("up", "; use `rotation`"), ("node", "")] {
            if let (Some(field), None) = (table.get(key), table.get("mesh")) {
                return Err(field.error(format!("this applies only to a `mesh`{advice}")));
            }
        }
        Ok(Transform {
            translation: table.optional("position", Field::vec3)?.unwrap_or_default(),
            rotation: rotation_of(self.degrees(table, "rotation")?),
            scale: Vec3::splat(table.optional("scale", |field| field.within(1e-6, 1e6))?.unwrap_or(1.0) as f32),
        })
    }

    fn degrees(&mut self, table: &Field, key: &str) -> Read<Vec3> {
        let degrees = table.optional(key, Field::vec3)?;
        self.angles.extend(degrees);
        Ok(degrees.unwrap_or_default())
    }
}

/// About X, then Y, then Z, all fixed axes.
pub fn rotation_of(degrees: Vec3) -> Quat {
    let angles = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z)
}

/// Where a fault in a cloth's shape is reported.
fn source_field<'a>(table: &Field<'a>) -> Field<'a> {
    table.get("grid").or_else(|| table.get("mesh")).unwrap_or_else(|| table.clone())
}

/// A plane has its own warning.
fn is_wholly_inside(cloth: &ClothEntry, ColliderEntry { collider, motion }: &ColliderEntry) -> bool {
    let obstacle = Obstacle::new(0, collider.shape.clone(), to_pose(&motion.at(0.0).compute_affine()));
    collider.shape != ColliderShape::Plane
        && obstacle.holds_all(&cloth.model.rest_positions()[..cloth.model.surface.used])
}

/// Of the cloth's deepest particle as it starts, m. Zero if the collider is no plane.
fn depth_in_plane(cloth: &ClothEntry, ColliderEntry { collider, motion }: &ColliderEntry) -> f32 {
    if collider.shape != ColliderShape::Plane {
        return 0.0;
    }
    let (plane, points) = (motion.at(0.0), &cloth.model.rest_positions()[..cloth.model.surface.used]);
    points.iter().map(|&point| (plane.translation - to_vec3(point)).dot(*plane.up())).fold(0.0, f32::max)
}
