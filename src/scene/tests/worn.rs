//! Reading and saving a cloth's proxy, path, share of motion and limits.

use std::path::Path;

use super::messages::refusal;
use super::saving::{assert_same, reopened};
use super::{Desk, SQUARE};
use crate::plugin::Backstop;
use crate::scene::{load, to_toml};

const PAINTED: &str = "v 0 0 0 0 0 0\nv 0.5 0 0 1 0 0\nv 0.5 0 0.5 1 0 0\nv 0 0 0.5 0.5 0 0\nf 1 2 3 4\n";

#[test]
fn each_key_is_saved_as_it_was_written_and_opens_the_same() {
    let desk = Desk::new();
    desk.write("painted.obj", PAINTED);
    for keys in [
        "proxy = 500\npath = [[1, 2, 0, 0]]\nmotion = 0.25\nmax_distance = 0.3\nbackstop = 0.01\n",
        "proxy = \"square.obj\"\nmotion = 0\nmax_distance = 0\nbackstop = 0\n",
        "proxy = { mesh = \"square.obj\", node = \"Sheet\" }\nmax_distance = { distance = 0.3, paint = \"red\" }\n\
         backstop = { distance = -0.02, radius = 0.1 }\n",
    ] {
        let scene =
            desk.open("a.toml", format!("[[cloth]]\nmesh = 'painted.obj'\nup = 'z'\nscale = 2\n{keys}")).unwrap();
        let saved = to_toml(&scene, desk.0.path());
        assert!(saved.ends_with(keys) && scene.warnings.is_empty(), "{saved}{:?}", scene.warnings);
        assert_same(&scene, &reopened(&scene, &desk), 0.0);
    }
}

#[test]
fn set_adds_to_a_key_that_was_given_in_short() {
    let sets = ["cloth.0.backstop=0.02", "cloth.0.BACKSTOP.radius=.5"].map(|set| (set.into(), set.into()));
    let scene = load(Path::new("swing"), &sets).unwrap();
    assert_eq!(scene.cloths[0].backstop, Some(Backstop::new(0.02).with_radius(0.5)));
}

#[test]
fn set_changes_the_kind_of_a_proxy() {
    let desk = Desk::new();
    let mesh = format!("cloth.0.proxy.mesh={}", desk.path("square.obj").display());
    let sets = ["cloth.0.proxy=100", &mesh, "cloth.0.proxy.particles=50"].map(|set| (set.into(), set.into()));
    let particles = |sets| load(Path::new("swing"), sets).unwrap().cloths[0].proxy_particles();
    assert_eq!([&sets[..1], &sets[..2], &sets].map(particles), [100, 4, 50].map(Some));
}

#[test]
fn each_fault_is_named() {
    for (keys, expected) in [
        ("proxy = 2", "proxy: a proxy needs a `mesh`, or 3 or more `particles`"),
        ("proxy = 0.5", "proxy: expected a whole number"),
        ("proxy = true", "proxy: expected a table such as { particles = … }"),
        ("proxy = 'gone.obj'", "gone.obj: cannot be read"),
        ("proxy = { particles = 9, mesh = 'square.obj' }", "give `particles` or `mesh`, not both"),
        ("proxy = { particles = 9, node = 'Sheet' }", "proxy.node: this applies only to a `mesh`"),
        ("proxy = { mesh = 'square.obj', node = 'Shet' }", "did you mean `Sheet`?"),
        ("max_distance = -1", "max_distance: -1 is out of range: it must be from 0 to 10000"),
        ("max_distance.paint = 'red'", "max_distance: this needs a `distance`"),
        ("max_distance = { distance = 1, paint = 'red' }", "max_distance.paint: this cloth has no vertex colours"),
        ("max_distance = { distance = 1, paint = 'gren' }", "did you mean `green`?"),
        ("backstop.radius = 0", "backstop.radius: 0 is out of range"),
        ("motion = 70", "motion: 70 is out of range: it must be from 0 to 1"),
        ("path = [[0, 1, 0, 0]]", "path: a cloth starts at its `position`"),
    ] {
        let said = refusal(&format!("[[cloth]]\n{keys}"));
        assert!(said.starts_with("2:") && said.contains(expected), "wanted `{expected}`, got `{said}`");
    }
    let desk = Desk::new();
    let line = desk.write("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3").open("a.toml", "cloth.proxy = 'line.obj'");
    assert!(line.err().unwrap().cause.contains("no face with any area"));
}

#[test]
fn a_key_that_will_not_do_what_was_meant_gets_a_warning() {
    let desk = Desk::new();
    desk.write("centimetres.obj", SQUARE.replace("0.5", "50"));
    for (keys, expected) in [
        ("proxy = 'centimetres.obj'", "does not cover the cloth"),
        ("path = [[1, 1, 0, 0]]", "nothing carries the cloth"),
        ("motion = 0.5", "does nothing"),
    ] {
        let warnings = desk.open("a.toml", format!("[[cloth]]\nmesh = 'square.obj'\n{keys}")).unwrap().warnings;
        assert!(warnings.len() == 1 && warnings[0].contains(expected), "{warnings:?}");
    }
}
