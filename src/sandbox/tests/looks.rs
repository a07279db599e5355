//! What is drawn of a cloth: its fabric's look, its hems, and its smooth folds.

use bevy::prelude::*;

use super::rig::{Rig, source};
use crate::plugin::ClothCut;
use crate::sandbox::looks::material::ClothMaterial;
use crate::sandbox::looks::presets::{LOOKS, look_of};
use crate::sandbox::overlays::Overlays;
use crate::scene::{self, Headless, Part};
use crate::sim::{Fabric, Integrator, Outcome};

/// A level square metre of 5² particles, which nothing moves.
fn square(more: &[&str]) -> Rig {
    let still = ["cloth.0={ grid.particles = [5, 5], pins = [] }", "gravity=[0,0,0]"];
    Rig::new(source("swing", &[&still[..], more].concat()))
}

impl Rig {
    fn drawn_pieces(&mut self) -> Vec<(Mesh, ClothMaterial)> {
        self.run(2);
        let mut pieces = self.world().query::<(&Mesh3d, &MeshMaterial3d<ClothMaterial>)>();
        let world = self.app.world();
        let (meshes, materials) = (world.resource::<Assets<Mesh>>(), world.resource::<Assets<ClothMaterial>>());
        let own = |(mesh, material): (&Mesh3d, &MeshMaterial3d<ClothMaterial>)| {
            (meshes.get(mesh).unwrap().clone(), materials.get(material).unwrap().clone())
        };
        pieces.iter(world).map(own).collect()
    }

    fn drawn_vertices(&mut self) -> Vec<Vec3> {
        let (mesh, _) = self.drawn_pieces().remove(0);
        mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().iter().copied().map(Vec3::from).collect()
    }
}

#[test]
fn each_preset_has_a_look_that_survives_any_one_edit_and_small_edits_of_all() {
    let constants: [fn(&mut Fabric) -> &mut f32; 6] = [
        |it| &mut it.density,
        |it| &mut it.stretch,
        |it| &mut it.shear,
        |it| &mut it.bending,
        |it| &mut it.thickness,
        |it| &mut it.friction,
    ];
    for (name, preset) in Fabric::PRESETS {
        for (constant, factor) in
            constants.iter().flat_map(|it| [0.0, 0.25, 0.5, 2.0, 4.0, 1e3].map(|factor| (it, factor)))
        {
            let mut edited = preset;
            *constant(&mut edited) *= factor;
            assert_eq!(LOOKS[look_of(&edited)].fabric, preset, "{name} as {edited:?}");
        }
        for signs in 0..64 {
            let mut edited = preset;
            for (bit, constant) in constants.iter().enumerate() {
                *constant(&mut edited) *= if (signs >> bit) & 1 == 0 { 0.9 } else { 1.1 };
            }
            assert_eq!(LOOKS[look_of(&edited)].fabric, preset, "{name} as {edited:?}");
        }
    }
}

#[test]
fn the_drawing_follows_the_colour_the_fabric_and_the_thickness() {
    let mut rig = square(&[]);
    let cotton = rig.drawn_pieces().remove(0).1;
    rig.session().scene.cloths[0].colour = Some(Srgba::GREEN);
    rig.session().scene.cloths[0].cloth.fabric = Fabric { thickness: 0.03, ..Fabric::LEATHER };
    let leather = rig.drawn_pieces().remove(0).1;
    assert_eq!(leather.base.base_color, Color::from(Srgba::GREEN));
    assert!(leather.extension.weave != cotton.extension.weave);
    let reach = rig.drawn_vertices().into_iter().fold(Vec3::ZERO, |reach, at| reach.max(at.abs()));
    assert!(reach.abs_diff_eq(Vec3::new(0.515, 0.015, 0.515), 1e-4), "{reach}");
}

#[test]
fn a_region_wears_its_own_fabric() {
    let pieces = square(&["cloth.0.regions=[{ box = [[0.01, -1, -1], [1, 1, 1]], fabric = 'denim' }]"]).drawn_pieces();
    assert!(pieces.len() == 2 && pieces[0].1.extension.weave != pieces[1].1.extension.weave);
}

#[test]
fn a_cut_edge_gets_a_hem() {
    let mut rig = square(&[]);
    let is_inner_hem = |at: &Vec3| at.y > 9e-4 && at.z.abs() < 0.4 && at.x.abs() < 0.4;
    assert!(!rig.drawn_vertices().iter().any(is_inner_hem));
    let world = rig.world();
    let cloth = world.query_filtered::<Entity, With<Part>>().single(world).unwrap();
    let [from, to] = [-1.0, 1.0].map(|z| [Vec3::new(0.1, -1.0, z), Vec3::new(0.1, 1.0, z)]);
    world.write_message(ClothCut::new(cloth, from, to));
    rig.run(2);
    let hem = Vec::from_iter(rig.drawn_vertices().into_iter().filter(is_inner_hem));
    assert!(hem.len() > 20 && hem.iter().all(|at| (at.x - 0.1).abs() < 0.11), "{hem:?}");
}

#[test]
fn overlays_colour_every_vertex_and_lines_are_drawn_on_the_simulated_faces() {
    let mut rig = square(&[]);
    // The sheet, and five more for each vertex of its border.
    let vertices_for = |side: usize| side * side + 5 * 4 * (side - 1);
    assert_eq!(rig.drawn_vertices().len(), vertices_for(33));
    *rig.world().resource_mut::<Overlays>() = Overlays { threads: true, stretch: true, ..default() };
    let (mesh, material) = rig.drawn_pieces().remove(0);
    assert!(material.base.unlit);
    assert_eq!(mesh.attribute(Mesh::ATTRIBUTE_COLOR).unwrap().len(), vertices_for(5));
    *rig.world().resource_mut::<Overlays>() = Overlays::default();
    let (mesh, material) = rig.drawn_pieces().remove(0);
    assert!(!material.base.unlit && !mesh.contains_attribute(Mesh::ATTRIBUTE_COLOR));
}

#[test]
fn the_curtain_goes_with_its_rings_and_does_not_cross_itself() {
    let scene = scene::load("curtain".as_ref(), &[]).unwrap();
    let mut run = Headless::new(&scene);
    for _ in 0..90 {
        run.step();
        let report = run.sample(0).unwrap().report;
        assert!(report.crossings == 0 && report.outcome < Outcome::Limited, "{report:?}");
    }
    assert!(scene.cloths[0].cloth.self_collision && scene.colliders.len() == 9);
    for (hook, ring) in run.vertices(0).step_by(8).zip(&scene.colliders[2..]) {
        assert!(hook.distance(ring.motion.at(run.time()).translation) < 1e-4);
    }
}

#[test]
fn contact_does_not_delay_the_explosion_of_the_curtain() {
    let steps_to_diverge = |self_collision: bool| {
        let mut scene = scene::load("curtain".as_ref(), &[]).unwrap();
        scene.solver.settings.integrator = Integrator::ExplicitEuler;
        scene.cloths[0].cloth.self_collision = self_collision;
        let mut run = Headless::new(&scene);
        (1..10).find(|_| {
            run.step();
            run.sample(0).unwrap().report.outcome == Outcome::Diverged
        })
    };
    assert_eq!([true, false].map(steps_to_diverge), [Some(4); 2]);
}
