//! Pins made by hand: the file has those that are held, and no particle is held twice.

use bevy::prelude::*;

use super::rig::{Rig, source};
use crate::plugin::ClothBody;
use crate::sandbox::pointer::hand_pin;
use crate::sandbox::session::Request;

/// A flag of 9² particles in still air, held by the nine at its pole.
fn flag() -> Rig {
    let mut rig = Rig::new(source("flag", &["cloth.0.grid.particles=[9,9]", "gravity=[0,0,0]", "air.wind=[0,0,0]"]));
    rig.run(20);
    rig
}

impl Rig {
    fn pin_by_hand(&mut self, particle: usize) {
        let place = self.particle_on_screen(particle);
        self.shift_click_at(place);
    }

    /// As often as pins hold them.
    fn held_particles(&mut self) -> Vec<usize> {
        self.pins().into_iter().map(|(particle, _)| particle).collect()
    }

    /// As often as the file's pins select them.
    fn saved_vertices(&mut self) -> Vec<usize> {
        let cloth = self.saved_and_opened().cloths.remove(0);
        let selected = cloth.pins.iter().flat_map(|pin| pin.selector.vertices(&cloth.mesh, &cloth.model.surface));
        let mut vertices = Vec::from_iter(selected.map(|vertex| vertex as usize));
        vertices.sort_unstable();
        vertices
    }
}

#[test]
fn pins_that_meet_on_a_coarser_grid_become_one() {
    let mut rig = flag();
    // One beside a pin of the scene, and two beside each other.
    [1, 79, 80].into_iter().for_each(|particle| rig.pin_by_hand(particle));
    assert_eq!(rig.held_particles().len(), 12);
    rig.session().requests.push(Request::Regrid(4));
    rig.run(2);
    assert_eq!(rig.held_particles(), [0, 4, 8, 11]);
    assert_eq!(rig.saved_vertices(), [0, 4, 8, 11]);
}

#[test]
fn pins_on_both_lips_of_a_slit_become_one_when_it_is_mended() {
    let mut rig = flag();
    let [top, below, middle] = [4, 13, 40].map(|particle| rig.particle_on_screen(particle));
    let aside = Vec2::new(20.0, 0.0);
    rig.press(KeyCode::KeyC);
    rig.drag(top + 0.5 * (top - below) + aside, &[middle + aside]);
    let world = rig.world();
    let (cloth, body) = world.query::<(Entity, &ClothBody)>().single(world).unwrap();
    let new_vertices = 81..body.particles.len();
    let on_lips = new_vertices.len();
    new_vertices.for_each(|vertex| _ = world.spawn(hand_pin(cloth, vertex)));
    rig.run(2);
    assert_eq!(rig.held_particles().len(), 9 + on_lips);
    let saved = rig.saved_vertices();
    assert!(saved.len() > 9 && saved.len() < 9 + on_lips && saved.is_sorted_by(|a, b| a < b), "{saved:?}");

    rig.session().requests.push(Request::Recopy { from: 0, select: 0 });
    rig.run(2);
    assert_eq!(rig.held_particles(), saved);
    assert_eq!(rig.saved_vertices(), saved);
}

#[test]
fn a_pin_made_between_two_slow_steps_is_saved_and_a_second_click_removes_it() {
    let mut rig = flag();
    rig.session().speed = 1e-4;
    rig.run(2);
    rig.pin_by_hand(80);
    assert_eq!(rig.saved_vertices().last(), Some(&80));
    rig.pin_by_hand(80);
    rig.session().speed = 1.0;
    rig.run(3);
    assert_eq!(rig.held_particles().last(), Some(&72));
}
