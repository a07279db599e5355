//! Makes cloths and colliders from their keys: loads the files that they name, and keeps them within the limits.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::*;

use super::cloth::{ClothRecipe, ClothSource, PinEntry, Proxy, RegionEntry};
use super::deformation::{Deformation, USUAL_CACHE_FPS};
use super::field::{Field, Read};
use super::files::{extension, locate};
use super::library::Library;
use super::look::Looks;
use super::mesh::{LabelKind, Labels, LoadedMesh, MeshFile, Role, Up};
use super::motion::rotation_of;
use super::schema::*;
use super::warnings::Warnings;
use super::weight::{TOP_SPEED, Weight, why_massless};
use super::{ColliderEntry, Scene, Selector};
use crate::plugin::{ClothShape, to_vec3, to_vector};
use crate::sim::{ClothError, ColliderMesh, ColliderShape, Fabric, MAX_PARTICLES, Region};

/// Bounds the time to select vertices: a region, or a pin that lists none, may test every vertex of its cloth.
const MAX_PIN_TESTS: u64 = 100_000_000;

/// Reads bodies one after another, and keeps the totals that the limits apply to.
pub struct Bodies<'a> {
    scene: &'a mut Scene,
    folder: &'a Path,
    library: &'a mut Library,
    warnings: &'a mut Warnings,
    particles: u64,
    pin_tests: u64,
    collider_vertices: usize,
}

impl<'a> Bodies<'a> {
    pub fn new(scene: &'a mut Scene, folder: &'a Path, library: &'a mut Library, warnings: &'a mut Warnings) -> Self {
        Self { scene, folder, library, warnings, particles: 0, pin_tests: 0, collider_vertices: 0 }
    }

    /// For a scene of this many `colliders`.
    pub fn recipe(&mut self, keys: ClothKeys, table: &Field, colliders: usize) -> Read<ClothRecipe> {
        let (mut recipe, field) = (keys.apply_to(ClothRecipe::default()), table.one_of(&SourceKeys::names())?);
        recipe.placement = self.placement(&keys.keys_of_placement, table)?;
        let up = keys.keys_of_placement.up.clone();
        let SourceKeys { grid, mesh, pattern } = keys.keys_of_source;
        let file = mesh.or(pattern).map(|name| self.mesh_file(&name, &field, keys.keys_of_placement)).transpose()?;
        let is_pattern = file.as_ref().is_some_and(MeshFile::is_pattern);
        if let Some(field) = table.get("pattern").filter(|_| !is_pattern) {
            return Err(field.error("a pattern is a .json file from GarmentCode; give a mesh as `mesh`"));
        } else if let Some(field) = table.get("cell").filter(|_| !is_pattern) {
            return Err(field.error("this applies only to a `pattern`"));
        }
        let cell_bits = keys.cell.map(|cell| f32::from(cell).to_bits());
        recipe.source = match file {
            Some(file) => ClothSource::Mesh(self.mesh(MeshFile { cell_bits, ..file }, &field, Role::Cloth)?),
            None => grid.unwrap_or_default().into(),
        };
        recipe.stitches = table.each("stitches", keys.stitches, |keys, _| Ok(keys.apply_to(default())))?;
        let vertices = self.count_particles(recipe.source.vertex_count(), &field)?;
        recipe.proxy = keys.proxy.map(|keys| self.proxy(keys, &table.at("proxy"), up, recipe.placement)).transpose()?;
        for (key, painted) in [("max_distance", &recipe.max_distance), ("pull", &recipe.pull)] {
            if let Some(channel) = painted.as_ref().and_then(|painted| painted.paint.as_ref()) {
                label(&recipe.source, LabelKind::Paint, channel, &table.at(key).at("paint"))?;
            }
        }
        if recipe.path.at(0.0) != Vec3::ZERO {
            return Err(table.at("path").error("a cloth starts at its `position`, so the offset at time 0 must be 0"));
        }
        recipe.cloth.fabric = fabric(keys.fabric.unwrap_or_default(), table, recipe.cloth.fabric)?;
        recipe.pins = table.each("pins", keys.pins, |keys, table| {
            let selector = selector(&keys.keys_of_selector, table, "pin", &recipe.source)?;
            let pin = keys.apply_to(PinEntry::new(selector));
            match pin.follow.filter(|&index| index as usize >= colliders) {
                Some(index) => Err(table
                    .at("follow")
                    .error(format!("there is no collider {index}: the scene has {colliders}, numbered from 0"))),
                None => Ok(pin),
            }
        })?;
        recipe.regions = table.each("regions", keys.regions, |keys, table| region(keys, table, &recipe))?;
        let searches = recipe.pins.iter().filter(|pin| !matches!(pin.selector, Selector::Vertices(_))).count();
        self.pin_tests += (searches + recipe.regions.len()) as u64 * vertices;
        if self.pin_tests > MAX_PIN_TESTS {
            return Err(table.error(format!("pins and regions times vertices is over the limit of {MAX_PIN_TESTS}")));
        }
        let texture = keys.texture.map(|name| self.file(&name, &table.at("texture"))).transpose()?;
        let colour = keys.color.map(Srgba::from);
        let (looks, warnings) = Looks::new(recipe.source.loaded(), colour, texture.as_deref(), self.library);
        let field = table.get("texture").unwrap_or(field);
        warnings.iter().for_each(|warning| self.warnings.add(&field, warning));
        Ok(ClothRecipe { colour, texture, looks, ..recipe })
    }

    /// Adds that many `vertices` in each copy of the scene to the total, and returns what it added.
    fn count_particles(&mut self, vertices: u64, field: &Field) -> Read<u64> {
        let added = vertices.saturating_mul(self.scene.variants.len().max(1) as u64);
        self.particles = self.particles.saturating_add(added);
        if self.particles > MAX_PARTICLES as u64 {
            return Err(field.refusal(ClothError::TooManyParticles(self.particles)));
        }
        Ok(added)
    }

    /// A mesh is read with its cloth's `up`, and given its `placement`.
    fn proxy(&mut self, keys: ProxyKeys, table: &Field, up: Option<UpAxis>, placement: Transform) -> Read<Proxy> {
        let field = table.one_of(&alternatives("proxy"))?;
        match keys {
            ProxyKeys { mesh: Some(name), node, .. } => {
                let file = self.mesh_file(&name, &field, PlacementKeys { node, up, ..default() })?;
                let loaded = self.mesh(file, &field, Role::Collider)?;
                self.count_particles(loaded.mesh.shape.vertices().len() as u64, &field)?;
                let closed = loaded.mesh.shape.clone().with_seams_closed();
                let placed = ClothShape::new(closed.map(|at| to_vector(placement.transform_point(to_vec3(at)))));
                Ok(Proxy::Mesh(loaded.file.clone(), placed.map_err(|error| field.refusal(error))?))
            }
            ProxyKeys { node: Some(_), .. } => Err(table.at("node").error("this applies only to a `mesh`")),
            ProxyKeys { particles: Some(most @ 3..), .. } => Ok(Proxy::Particles(most)),
            _ => Err(field.error("a proxy needs a `mesh`, or 3 or more `particles`")),
        }
    }

    pub fn collider(&mut self, keys: ColliderKeys, table: &Field, cloths: &[ClothRecipe]) -> Read<ColliderEntry> {
        let mut entry = keys.apply_to(ColliderEntry::default());
        let field = table.one_of(&ShapeKeys::names())?;
        entry.motion.start = self.placement(&keys.keys_of_placement, table)?;
        entry.motion.spin = self.degrees(keys.spin).map(f32::to_radians);
        let is_hollow = keys.hollow == Some(true);
        entry.collider.shape = match keys.keys_of_shape {
            ShapeKeys { mesh: Some(name), .. } => {
                let mut file = self.mesh_file(&name, &field, keys.keys_of_placement)?;
                let worn: Vec<&MeshFile> =
                    cloths.iter().filter_map(|it| part_of(it, &file, entry.motion.start)).collect();
                if file.node.is_none() && extension(&file.path) != "obj" {
                    file.garments.extend(worn.iter().filter_map(|cloth| cloth.node.clone()));
                }
                let loaded = self.mesh(file, &field, Role::Collider)?;
                let cache = keys.cache.map(|name| (name, keys.cache_fps.map_or(USUAL_CACHE_FPS, f64::from)));
                entry.motion.deformation = self.deformation(&loaded, cache, table)?;
                if worn.len() > loaded.file.garments.len() || (!worn.is_empty() && loaded.nodes.len() == 1) {
                    self.warnings.add(&field, "this collider includes a cloth's own mesh; choose the body with `node`");
                }
                let mesh = self.collider_mesh(loaded, &field)?;
                ColliderShape::Mesh(if is_hollow { mesh.hollow() } else { mesh })
            }
            _ if is_hollow => return Err(table.at("hollow").error("only a `mesh` can be hollow")),
            ShapeKeys { plane: Some(_), .. } => ColliderShape::Plane,
            ShapeKeys { sphere: Some(sphere), .. } => ColliderShape::Sphere { radius: sphere.radius.into() },
            ShapeKeys { capsule: Some(CapsuleKeys { radius, length }), .. } => {
                ColliderShape::Capsule { radius: radius.into(), length: length.into() }
            }
            ShapeKeys { r#box: Some(BoxKeys { size: Xyz(x, y, z) }), .. } => {
                ColliderShape::Box { size: [x, y, z].map(f32::from) }
            }
            _ => return Err(table.error(format!("a collider needs one of: {}", ShapeKeys::names().join(", ")))),
        };
        entry.weight = weight(keys.mass.map(f32::from), keys.velocity.map(Vec3::from), &entry, table)?;
        Ok(entry)
    }

    /// `cache` is a file's name, and its frames a second.
    fn deformation(
        &mut self,
        mesh: &Arc<LoadedMesh>,
        cache: Option<(String, f64)>,
        table: &Field,
    ) -> Read<Option<Deformation>> {
        let field = table.one_of(&["clip", "cache"])?;
        let deformation = match cache {
            Some((name, fps)) => {
                let cache = self.library.cache(self.file(&name, &field)?, mesh.mesh.shape.vertices().len());
                Some(Deformation { mesh: mesh.clone(), cache: Some((cache.map_err(|error| field.error(error))?, fps)) })
            }
            None if table.get("cache_fps").is_some() => {
                return Err(table.at("cache_fps").error("this applies only to a `cache`"));
            }
            None => Deformation::of_clip(mesh),
        };
        deformation.iter().for_each(|deformation| self.warnings.check_start(deformation, self.scene.settle, &field));
        Ok(deformation)
    }

    fn file(&self, name: &str, field: &Field) -> Read<PathBuf> {
        if name.trim().is_empty() {
            return Err(field.error("expected the name of a file, found no text"));
        }
        Ok(locate(if field.is_argument() { Path::new("") } else { self.folder }, name))
    }

    fn mesh_file(&self, name: &str, field: &Field, keys: PlacementKeys) -> Read<MeshFile> {
        let ([node, clip], up) =
            ([keys.node, keys.clip].map(|name| Some(name?.0)), keys.up.map(Up::from).unwrap_or_default());
        Ok(MeshFile { path: self.file(name, field)?, node, up, clip, garments: Vec::new(), cell_bits: None })
    }

    fn mesh(&mut self, file: MeshFile, field: &Field, role: Role) -> Read<Arc<LoadedMesh>> {
        let loaded = self.library.mesh(file, role);
        // A mesh that was given in place of a scene is already named by its own error.
        let loaded = loaded.map_err(|error| if field.is_implied() { error } else { field.error(error) })?;
        loaded.warnings.iter().for_each(|warning| self.warnings.add(field, warning));
        Ok(loaded)
    }

    /// Colliders of one mesh share its search tree.
    fn collider_mesh(&mut self, loaded: Arc<LoadedMesh>, field: &Field) -> Read<ColliderMesh> {
        if let Some((mesh, _)) = self.scene.collider_meshes.iter().find(|(_, other)| Arc::ptr_eq(other, &loaded)) {
            return Ok(mesh.clone());
        }
        self.collider_vertices += loaded.mesh.shape.vertices().len();
        if self.collider_vertices > MAX_PARTICLES {
            return Err(field.error(format!("the colliders' meshes are over the limit of {MAX_PARTICLES} vertices")));
        }
        let mesh = ColliderMesh::new(&loaded.mesh.shape).map_err(|error| field.refusal(error))?;
        self.scene.collider_meshes.push((mesh.clone(), loaded));
        Ok(mesh)
    }

    fn placement(&mut self, keys: &PlacementKeys, table: &Field) -> Read<Transform> {
        for (key, advice) in [("up", "; use `rotation`"), ("node", ""), ("clip", ""), ("cache", ""), ("cache_fps", "")]
        {
            if let (Some(field), None) = (table.get(key), table.get("mesh").or_else(|| table.get("pattern"))) {
                return Err(field.error(format!("this applies only to a `mesh`{advice}")));
            }
        }
        Ok(keys.apply_to(Transform::from_rotation(rotation_of(self.degrees(keys.rotation.clone())))))
    }

    /// Notes the angles, so that they can be saved as they were written.
    fn degrees(&mut self, given: Option<Vector>) -> Vec3 {
        let degrees = given.map(Vec3::from);
        self.scene.written_angles.extend(degrees);
        degrees.unwrap_or_default()
    }
}

fn weight(mass: Option<f32>, velocity: Option<Vec3>, entry: &ColliderEntry, table: &Field) -> Read<Option<Weight>> {
    let Some(mass) = mass else {
        let refusal =
            || table.at("velocity").error("this applies only to a collider with `mass`; move others by a `path`");
        return velocity.map_or(Ok(None), |_| Err(refusal()));
    };
    if let Some((key, cause)) = why_massless(&entry.collider.shape, &entry.motion) {
        return Err(table.at(key).error(cause));
    }
    match velocity.unwrap_or_default() {
        velocity if velocity.length() <= TOP_SPEED => Ok(Some(Weight { mass, velocity })),
        _ => Err(table.at("velocity").error(format!("this is over the limit of {TOP_SPEED} m/s"))),
    }
}

/// The cloth's file, if a collider made from `file` would include it, as when a garment and its wearer are in one file.
fn part_of<'a>(cloth: &'a ClothRecipe, file: &MeshFile, placement: Transform) -> Option<&'a MeshFile> {
    cloth.source.loaded().map(|loaded| &loaded.file).filter(|own| {
        (&own.path, own.up) == (&file.path, file.up)
            && cloth.placement.compute_affine().abs_diff_eq(placement.compute_affine(), 1e-4)
            && (file.node.is_none() || file.node == own.node)
    })
}

/// The `fabric` of a cloth's or a region's `table`. One that names no preset changes `base`.
fn fabric(keys: FabricKeys, table: &Field, base: Fabric) -> Read<Fabric> {
    let fabric = keys.apply_to(keys.preset.clone().map_or(base, Fabric::from));
    fabric.validate().map(|()| fabric).map_err(|error| table.at("fabric").refusal(error))
}

fn region(keys: RegionKeys, table: &Field, cloth: &ClothRecipe) -> Read<RegionEntry> {
    let mut region = keys.apply_to(Region::default());
    region.fabric = keys.fabric.map(|keys| fabric(keys, table, cloth.cloth.fabric)).transpose()?;
    region.shrink = keys.shrink.map(|Shrink(weft, warp)| [weft, warp]);
    region.validate().map_err(|error| table.refusal(error))?;
    Ok(RegionEntry { selector: selector(&keys.keys_of_selector, table, "region", &cloth.source)?, region })
}

/// `owner` is "pin" or "region", for messages.
fn selector(keys: &SelectorKeys, table: &Field, owner: &str, source: &ClothSource) -> Read<Selector> {
    let (field, count) = (table.one_of(&SelectorKeys::names())?, source.vertex_count() as usize);
    match keys {
        SelectorKeys { vertices: Some(vertices), .. } => {
            let mut indices = vertices.iter().map(|&index| index as usize).zip(field.items());
            if let Some((index, item)) = indices.find(|&(index, _)| index >= count) {
                return Err(item.refusal(ClothError::NoSuchVertex { index, count }));
            }
            Ok(Selector::Vertices(vertices.clone()))
        }
        &SelectorKeys { top: Some(share), .. } => Ok(Selector::Top(share.into())),
        &SelectorKeys { r#box: Some(Corners(Vector(a), Vector(b))), .. } => {
            Ok(Selector::Box(to_vector(a.min(b)), to_vector(a.max(b))))
        }
        SelectorKeys { material: Some(Word(name)), .. } => label(source, LabelKind::Material, name, &field),
        SelectorKeys { group: Some(Word(name)), .. } => label(source, LabelKind::Group, name, &field),
        SelectorKeys { paint: Some(Channel(name)), .. } => label(source, LabelKind::Paint, name, &field),
        _ => Err(field.error(format!("a {owner} needs one of: {}", SelectorKeys::names().join(", ")))),
    }
}

/// Refuses a `name` that the source does not have.
fn label(source: &ClothSource, kind: LabelKind, name: &str, field: &Field) -> Read<Selector> {
    let spelling = source.labels().unwrap_or(&Labels::default()).spelling(kind, name).map(String::from);
    spelling.map(|name| Selector::Label(kind, name)).map_err(|cause| field.error(cause))
}
