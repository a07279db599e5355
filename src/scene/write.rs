//! Saves a scene as a file that opens to the same scene. Most keys at their defaults are left out.

use std::path::Path;

use bevy::prelude::*;

use super::cloth::{ClothRecipe, ClothSource, PinEntry, Proxy, RegionEntry};
use super::deformation::{Deformation, USUAL_CACHE_FPS};
use super::files::written_from;
use super::mesh::{LabelKind, MeshFile, Up};
use super::motion::rotation_of;
use super::schema::*;
use super::{BladeEntry, ColliderEntry, Scene, Selector, Variant, fans};
use crate::plugin::to_vec3;
use crate::sim::{ColliderShape, Fabric, Region};

/// The text of a scene file that will be saved in `folder`. A cloth's pins are those of its recipe.
pub fn to_toml(scene: &Scene, folder: &Path) -> String {
    let (writer, usual) = (Writer { scene, folder }, Scene::default());
    let variant = |Variant { label, solver }: &Variant| VariantKeys {
        label: label.clone(),
        keys_of_solver: SolverKeys::of(solver, Some(&scene.solver)),
    };
    let mut changed = SceneKeys::of(scene, Some(&usual));
    // A spring has no gravity, whatever its file says.
    changed.gravity.take_if(|_| scene.spring.is_some());
    to_text(&SceneKeys {
        version: Some(VERSION.into()),
        seconds: Some(scene.seconds.into()),
        solver: Some(SolverKeys::of(&scene.solver, None)),
        variant: list(scene.variants.iter().map(variant)),
        camera: scene
            .camera
            .map(|view| CameraKeys { position: Some(view.position.into()), target: Some(view.target.into()) }),
        air: (scene.wind != usual.wind).then(|| AirKeys::of(&scene.wind, Some(&usual.wind))),
        spring: scene.spring.map(|spring| SpringKeys::of(&spring, None)),
        cloth: list(scene.cloths.iter().map(|cloth| writer.cloth(cloth))),
        collider: list(scene.colliders.iter().filter_map(|entry| writer.collider(entry))),
        blade: list(scene.blades.iter().map(blade)),
        fan: list(scene.fans.iter().map(fans::write)),
        ..changed
    })
}

struct Writer<'a> {
    scene: &'a Scene,
    folder: &'a Path,
}

impl Writer<'_> {
    fn cloth(&self, cloth: &ClothRecipe) -> ClothKeys {
        let file = cloth.source.loaded().map(|loaded| &loaded.file);
        let grid = match cloth.source {
            ClothSource::Grid { size: [x, z], particles: [i, j] } => {
                Some(GridKeys { size: Xz(x, z), particles: Xz(i, j) })
            }
            ClothSource::Mesh(_) => None,
        };
        let [mesh, pattern] = [false, true].map(|is_pattern| {
            file.filter(|file| file.is_pattern() == is_pattern).map(|file| written_from(self.folder, &file.path))
        });
        ClothKeys {
            keys_of_source: SourceKeys { grid, mesh, pattern },
            cell: file.and_then(MeshFile::cell).map(Into::into),
            stitches: list(cloth.stitches.iter().map(|entry| StitchKeys::of(entry, Some(&default())))),
            keys_of_placement: self.placement(cloth.placement, file),
            color: cloth.colour.map(Colour),
            texture: cloth.texture.as_ref().map(|path| written_from(self.folder, path)),
            fabric: Some(fabric(cloth.cloth.fabric)),
            regions: list(cloth.regions.iter().map(region)),
            pins: list(cloth.pins.iter().map(pin)),
            proxy: cloth.proxy.as_ref().map(|proxy| self.proxy(proxy)),
            ..ClothKeys::of(cloth, Some(&ClothRecipe::default()))
        }
    }

    fn proxy(&self, proxy: &Proxy) -> ProxyKeys {
        match proxy {
            &Proxy::Particles(most) => ProxyKeys { particles: Some(most), ..default() },
            Proxy::Mesh(MeshFile { path, node, .. }, _) => {
                ProxyKeys { mesh: Some(written_from(self.folder, path)), node: node.clone().map(Word), ..default() }
            }
        }
    }

    /// `None` for a shape that no file can have given.
    fn collider(&self, entry: &ColliderEntry) -> Option<ColliderKeys> {
        let (mut keys, mut file) = (ColliderKeys::of(entry, Some(&ColliderEntry::default())), None);
        let shape = &mut keys.keys_of_shape;
        match entry.collider.shape {
            ColliderShape::Plane => shape.plane = Some(PlaneKeys {}),
            ColliderShape::Sphere { radius } => shape.sphere = Some(SphereKeys { radius: radius.into() }),
            ColliderShape::Capsule { radius, length } => {
                shape.capsule = Some(CapsuleKeys { radius: radius.into(), length: length.into() });
            }
            ColliderShape::TaperedCapsule { .. } => return None,
            ColliderShape::Box { size: [x, y, z] } => {
                shape.r#box = Some(BoxKeys { size: Xyz(x.into(), y.into(), z.into()) })
            }
            ColliderShape::Mesh(ref mesh) => {
                file = Some(&self.scene.source_of(mesh)?.file);
                shape.mesh = file.map(|file| written_from(self.folder, &file.path));
                keys.hollow = mesh.is_hollow().then_some(true);
            }
        }
        if let Some(Deformation { cache: Some((cache, fps)), .. }) = &entry.motion.deformation {
            keys.cache = Some(written_from(self.folder, &cache.path));
            keys.cache_fps = (*fps != USUAL_CACHE_FPS).then(|| (*fps).into());
        }
        keys.mass = entry.weight.map(|weight| weight.mass.into());
        keys.velocity =
            entry.weight.map(|weight| weight.velocity).filter(|&velocity| velocity != Vec3::ZERO).map(Vector);
        let spin = entry.motion.spin;
        keys.spin = self.degrees(|degrees| degrees.map(f32::to_radians) == spin, spin.map(f32::to_degrees));
        Some(ColliderKeys { keys_of_placement: self.placement(entry.motion.start, file), ..keys })
    }

    fn placement(&self, placement: Transform, file: Option<&MeshFile>) -> PlacementKeys {
        let angles = <[f64; 3]>::from(placement.rotation.as_dquat().normalize().to_euler(EulerRot::XYZEx));
        let computed = Vec3::from(angles.map(|angle| ((angle.to_degrees() * 1e4).round() / 1e4) as f32));
        PlacementKeys {
            node: file.and_then(|file| file.node.clone()).map(Word),
            up: file.map(|file| file.up).filter(|&up| up != Up::default()).map(UpAxis),
            clip: file.and_then(|file| file.clip.clone()).map(Word),
            rotation: self.degrees(|degrees| rotation_of(degrees) == placement.rotation, computed),
            ..PlacementKeys::of(&placement, Some(&Transform::IDENTITY))
        }
    }

    /// The angles as the file had them, if they still fit: converting from radians would change the last bits.
    fn degrees(&self, still_fit: impl Fn(Vec3) -> bool, computed: Vec3) -> Option<Vector> {
        let degrees = self.scene.written_angles.iter().copied().find(|&degrees| still_fit(degrees)).unwrap_or(computed);
        (degrees != Vec3::ZERO).then_some(Vector(degrees))
    }
}

/// `None` if it is empty, so that its key is left out.
fn list<T>(tables: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(tables)).filter(|tables| !tables.is_empty())
}

/// The nearest preset, and what differs from it.
fn fabric(fabric: Fabric) -> FabricKeys {
    let from = |(_, preset)| FabricKeys { preset: Some(Preset(preset)), ..FabricKeys::of(&fabric, Some(&preset)) };
    let length = |keys: &FabricKeys| toml::Table::try_from(keys).map_or(usize::MAX, |table| table.len());
    Fabric::PRESETS.into_iter().map(from).min_by_key(length).unwrap_or_default()
}

fn blade(BladeEntry { blade, path }: &BladeEntry) -> BladeKeys {
    let path = (!path.0.is_empty()).then(|| path.clone().into());
    BladeKeys { ends: Some(Ends(blade.ends[0].into(), blade.ends[1].into())), path }
}

fn pin(pin: &PinEntry) -> PinKeys {
    let usual = PinEntry::new(Selector::Vertices(Vec::new()));
    PinKeys { keys_of_selector: selector(&pin.selector), ..PinKeys::of(pin, Some(&usual)) }
}

fn region(entry: &RegionEntry) -> RegionKeys {
    RegionKeys {
        keys_of_selector: selector(&entry.selector),
        fabric: entry.region.fabric.map(fabric),
        shrink: entry.region.shrink.map(|[weft, warp]| Shrink(weft, warp)),
        ..RegionKeys::of(&entry.region, Some(&Region::default()))
    }
}

fn selector(selector: &Selector) -> SelectorKeys {
    let mut keys = SelectorKeys::default();
    match selector.clone() {
        Selector::Vertices(vertices) => keys.vertices = Some(vertices),
        Selector::Top(share) => keys.top = Some(share.into()),
        Selector::Box(low, high) => keys.r#box = Some(Corners(to_vec3(low).into(), to_vec3(high).into())),
        Selector::Label(LabelKind::Material, name) => keys.material = Some(Word(name)),
        Selector::Label(LabelKind::Group, name) => keys.group = Some(Word(name)),
        Selector::Label(LabelKind::Paint, name) => keys.paint = Some(Channel(name)),
    }
    keys
}
