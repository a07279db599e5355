//! Colliders with mass, under the mouse and the panel.

use bevy::input::ButtonState;
use bevy::prelude::*;

use super::rig::{Rig, source};
use crate::sandbox::desktop::exports::RECORDINGS;
use crate::sandbox::desktop::recording::Recorder;
use crate::sandbox::history::History;
use crate::sandbox::session::Request;
use crate::scene::weight::{BodyOf, Weight};

fn hammock() -> Rig {
    Rig::new(source("hammock", &["cloth.0.grid.particles=[21,13]"]))
}

impl Rig {
    /// From left to right.
    fn bodies(&mut self) -> Vec<Vec3> {
        let mut bodies = self.world().query_filtered::<&Transform, With<BodyOf>>();
        let mut places = Vec::from_iter(bodies.iter(self.app.world()).map(|body| body.translation));
        places.sort_by(|a, b| a.x.total_cmp(&b.x));
        places
    }
}

#[test]
fn a_body_is_lifted_by_hand_and_its_start_moves_only_while_paused() {
    let mut rig = hammock();
    rig.run(60);
    let ball = rig.bodies()[0];
    let grip = rig.on_screen(ball + Vec3::Y * 0.08).unwrap();
    rig.point_at(grip);
    rig.button(MouseButton::Left, ButtonState::Pressed);
    rig.point_at(grip - Vec2::Y * 200.0);
    rig.run(20);
    assert!(rig.bodies().iter().any(|body| body.y > ball.y + 0.4), "{:?}", rig.bodies());
    rig.button(MouseButton::Left, ButtonState::Released);
    rig.press(KeyCode::Space);
    rig.press(KeyCode::KeyR);
    let start = rig.bodies()[0];
    assert_eq!(start, Vec3::new(-0.6, 1.2, 0.0));

    let grip = rig.on_screen(start + Vec3::Y * 0.11).unwrap();
    rig.drag(grip, &[grip - Vec2::Y * 50.0, grip - Vec2::Y * 100.0]);
    let (placed, saved) = (rig.bodies()[0], rig.saved_and_opened());
    assert!(placed.y > 1.4 && saved.colliders[2].motion.start.translation == placed, "{placed}");
    assert_eq!(saved.colliders[2].weight, Some(Weight { mass: 3.0, velocity: Vec3::new(0.4, 2.5, 0.0) }));
}

#[test]
fn mass_is_given_and_taken_in_the_panel_and_thrown_balls_are_recorded_but_not_saved() {
    let mut rig = Rig::new(source("swing", &["cloth.0.grid.particles=[9,9]"]));
    ["Objects", "Ball", "Has mass"].into_iter().for_each(|widget| rig.click(widget));
    rig.run(1);
    let high = rig.bodies()[0];
    rig.run(6);
    rig.click("Has mass");
    rig.run(1);
    let frozen = rig.saved_and_opened().colliders.pop().unwrap();
    assert!(rig.bodies().is_empty() && frozen.weight.is_none() && frozen.motion.start.translation.y < high.y - 0.2);

    ["Objects", "Contact", "Throw a ball"].into_iter().for_each(|widget| rig.click(widget));
    (0..14).for_each(|_| rig.press(KeyCode::KeyB));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.glb");
    rig.session().requests.push(RECORDINGS.iter().find(|it| it.name == "Animation").unwrap().request(path.clone()));
    rig.run(3);
    rig.press(KeyCode::KeyB);
    rig.world().resource_mut::<Recorder>().stop();
    rig.settle();
    let nodes =
        gltf::Gltf::open(path).unwrap().nodes().filter(|node| node.name().unwrap().starts_with("collider")).count();
    assert_eq!((rig.bodies().len(), nodes, rig.saved_and_opened().weighted().count()), (12, 12, 0));
    rig.press(KeyCode::KeyR);
    assert!(rig.bodies().is_empty());
}

#[test]
fn bodies_go_on_through_a_new_resolution_and_come_back_from_a_blow_up() {
    let mut rig = hammock();
    rig.run(80);
    let calm = rig.bodies();
    let stay = |rig: &mut Rig| calm.iter().all(|then| rig.bodies().iter().any(|now| now.distance(*then) < 0.15));
    rig.session().requests.push(Request::Regrid(31));
    rig.run(10);
    assert!(stay(&mut rig), "{:?} from {calm:?}", rig.bodies());
    rig.click("Explicit");
    rig.run(30);
    assert!(rig.world().resource::<History>().has_all_blown_up());
    rig.click("Back to implicit");
    rig.run(10);
    assert!(stay(&mut rig), "{:?} from {calm:?}", rig.bodies());
}
