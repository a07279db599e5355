//! A saved scene leaves out what is at its default, and names a preset. So in version 1 neither may ever change.

use super::Desk;
use super::saving::assert_same;

const SPELT_OUT: &str = "seconds = 5\ngravity = [0, -9.81, 0]\n\
    air = { density = 1.2, wind = [0, 0, 0], gusts = 0 }\n\
    solver = { integrator = 'implicit-euler', rate = 60, substeps = 1, preconditioner = 'multigrid', \
               tolerance = 0.02, max_iterations = 100, sleep = true }\n";
const PLACED: &str = "position = [0, 0, 0], rotation = [0, 0, 0], scale = 1";

fn assert_opens_as(short: &str, long: &str) {
    let desk = Desk::new();
    assert_same(&desk.open("short.toml", short).unwrap(), &desk.open("long.toml", long).unwrap(), 0.0);
}

#[test]
fn a_key_that_is_left_out_means_what_it_always_did() {
    let grid = "grid = { size = [1, 1], particles = [32, 32] }";
    let shapes = [
        ("plane", ""),
        ("sphere", "radius = 0.3"),
        ("capsule", "radius = 0.1, length = 0.5"),
        ("box", "size = [0.5, 0.5, 0.5]"),
    ];
    for (shape, size) in shapes {
        let long = format!(
            "{SPELT_OUT}\
             cloth = [{{ {grid}, {PLACED}, velocity = [0, 0, 0], fabric = 'cotton', self_collision = false }}]\n\
             collider = [{{ {shape} = {{ {size} }}, {PLACED}, spin = [0, 0, 0], friction = 0.5 }}]"
        );
        assert_opens_as(&format!("cloth = [{{}}]\ncollider = [{{ {shape} = {{}} }}]"), &long);
    }
    assert_opens_as("[spring]", "spring = { mass = 1, stiffness = 40, damping = 0, x0 = 0.5, v0 = 0 }");
}

#[test]
fn a_preset_is_the_fabric_that_it_always_was() {
    for (name, [density, stretch, shear, bending, thickness, friction]) in [
        ("silk", [0.06, 400.0, 2.0, 9e-7, 0.001, 0.2]),
        ("cotton", [0.15, 1000.0, 15.0, 2e-5, 0.002, 0.4]),
        ("wool", [0.235, 500.0, 8.0, 1.5e-5, 0.003, 0.5]),
        ("denim", [0.4, 3000.0, 60.0, 9e-5, 0.003, 0.5]),
        ("leather", [0.8, 6000.0, 2000.0, 1e-3, 0.004, 0.6]),
        ("rubber", [0.5, 120.0, 40.0, 2e-5, 0.002, 0.9]),
    ] {
        let long = format!(
            "[[cloth]]\nfabric = {{ density = {density}, stretch = {stretch}, shear = {shear}, bending = {bending}, \
             damping = 1e-4, thickness = {thickness}, friction = {friction} }}"
        );
        assert_opens_as(&format!("[[cloth]]\nfabric = '{name}'"), &long);
    }
}
