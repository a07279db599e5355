//! A cloth that has a proxy or a path of its own.

use bevy::prelude::*;

use super::rig::{Rig, source};
use crate::plugin::{ClothBody, Positions};
use crate::sandbox::pointer::hand_pin;
use crate::sandbox::rebuilding::as_arranged;
use crate::sandbox::session::{Request, Session};
use crate::scene::{Headless, Part, SceneClock};

const SHEET: &str = "cloth.0={ grid.particles = [12, 12], pins.vertices = [0, 11] }";

fn particles(rig: &mut Rig) -> Vec<Vec3> {
    let world = rig.world();
    world.query::<&Positions>().single(world).unwrap().to_vec()
}

fn ask_while_paused(rig: &mut Rig, request: Request) {
    rig.session().is_paused = true;
    rig.run(1);
    rig.session().requests.push(request);
    rig.run(2);
}

#[test]
fn a_cloth_with_a_proxy_goes_on_when_it_is_copied_and_starts_again_on_another_grid() {
    let mut rig = Rig::new(source("swing", &[SHEET, "cloth.0.proxy=40"]));
    rig.run(6);
    rig.session().is_paused = true;
    rig.run(2);
    let swung = particles(&mut rig);
    assert!(swung.len() == 40 && swung.iter().any(|particle| particle.y < -0.1));
    ask_while_paused(&mut rig, Request::Recopy { from: 0, select: 0 });
    assert_eq!(particles(&mut rig), swung);

    ask_while_paused(&mut rig, Request::Regrid(20));
    let restarted = particles(&mut rig);
    assert!(restarted.len() == 40 && restarted.iter().all(|particle| particle.y == 0.0));
    let world = rig.world();
    assert_eq!(world.resource::<SceneClock>().time, 0.0);
    assert_eq!(world.query::<&ClothBody>().single(world).unwrap().particles.len(), 20 * 20);
}

#[test]
fn a_pin_made_by_hand_on_a_cloth_with_a_path_is_saved_where_it_holds() {
    let mut rig = Rig::new(source("swing", &[SHEET, "cloth.0.path=[[0.5, 0.4, 0, 0]]"]));
    rig.run(14);
    let world = rig.world();
    let cloth = world.query_filtered::<Entity, With<Part>>().single(world).unwrap();
    world.spawn(hand_pin(cloth, 143));
    rig.run(2);
    let held = particles(&mut rig)[143];
    ask_while_paused(&mut rig, Request::Recopy { from: 0, select: 0 });
    rig.session().is_paused = false;
    rig.run(4);
    let now = particles(&mut rig);
    assert!(now[143].distance(held) < 1e-5 && now[0].distance(Vec3::new(-0.1, 0.0, -0.5)) < 1e-5);

    let saved = rig.world().resource_scope(|world, session: Mut<Session>| as_arranged(world, &session));
    let mut run = Headless::new(&saved);
    (0..70).for_each(|_| run.step());
    assert!(run.vertices(0).nth(143).unwrap().distance(held) < 1e-5);
}
