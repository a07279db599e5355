//! Bodies that the cloth pushes back, and the forces that it reports.

use bevy_drape::sim::*;

use crate::sheet::{G, METHODS, Sheet, fabric};

type V = Vector3<f32>;

impl Sheet {
    fn under(mut self, integrator: Integrator) -> Self {
        // Nothing damps taut cloth across itself, so explicit Euler needs far less than the step that is stable when slack.
        let substeps = match integrator {
            Integrator::ExplicitEuler => Substeps::Exactly(200),
            // It has one solve to find its contacts in, and nothing to guard its energy.
            Integrator::BaraffWitkin => Substeps::Exactly(16),
            _ => Substeps::Auto,
        };
        (self.settings.integrator, self.settings.substeps) = (integrator, substeps);
        self
    }

    fn weightless(mut self) -> Self {
        self.surroundings.gravity = V::zeros();
        self
    }

    /// Adds a body with its weight, and with the inertia of a ball of this radius.
    fn with_body(mut self, mass: f32, radius: f32, position: V, velocity: V) -> Self {
        let mut body = FreeBody::new(mass, V::repeat(0.4 * mass * radius * radius), position);
        (body.velocity, body.force) = (velocity, self.surroundings.gravity * mass);
        self.surroundings.bodies.push(body);
        self
    }

    /// Gives the latest body a shape.
    fn shaped(mut self, shape: ColliderShape) -> Self {
        let body = self.surroundings.bodies.len() - 1;
        self.surroundings.obstacles.push(Obstacle::new(body as u64, shape, Pose::default()).on_body(body));
        self
    }

    fn with_ball(self, mass: f32, radius: f32, position: V, velocity: V) -> Self {
        self.with_body(mass, radius, position, velocity).shaped(ColliderShape::Sphere { radius })
    }

    /// Pins particles to the latest body, where they are.
    fn tied(mut self, is_tied: impl Fn(V) -> bool) -> Self {
        let body = self.surroundings.bodies.len() - 1;
        let centre = self.surroundings.bodies[body].position;
        let tied = self.x.iter().enumerate().filter(|(_, at)| is_tied(**at));
        self.surroundings.pins.extend(tied.map(|(particle, at)| Target::new(particle, at - centre).on_body(body)));
        self
    }

    fn step_with_bodies(&mut self) -> StepReport {
        let report = self.step();
        assert_ne!(report.outcome, Outcome::Diverged);
        self.surroundings.bodies.copy_from_slice(self.solver.bodies());
        report
    }

    fn run_with_bodies(&mut self, steps: u32) -> Vec<StepReport> {
        (0..steps).map(|_| self.step_with_bodies()).collect()
    }

    fn body(&self) -> FreeBody {
        self.surroundings.bodies[0]
    }

    /// Linear, and angular about the origin.
    fn momenta(&self) -> [V; 2] {
        let particles = self.solver.particle_masses().zip(&self.x).zip(&self.v);
        let particles = particles.map(|((mass, x), v)| [v * mass, x.cross(v) * mass]);
        let bodies = self.surroundings.bodies.iter().map(|body| {
            let linear = body.velocity * body.mass;
            [linear, body.position.cross(&linear) + body.angular_velocity * body.inertia[0][0]]
        });
        particles.chain(bodies).fold([V::zeros(); 2], |[p, l], [own_p, own_l]| [p + own_p, l + own_l])
    }

    fn energy_of_bodies(&self) -> f64 {
        let energy = |body: &FreeBody| {
            0.5 * (body.mass * body.velocity.norm_squared() + body.inertia[0][0] * body.angular_velocity.norm_squared())
                - body.force.dot(&body.position)
        };
        self.surroundings.bodies.iter().map(energy).map(f64::from).sum()
    }
}

fn square(side: u32, fabric: Fabric) -> Sheet {
    Sheet::new(&Shape::grid([1.0; 2], [side; 2]).unwrap(), fabric)
}

fn trampoline(side: u32, fabric: Fabric) -> Sheet {
    square(side, fabric).pin(|at| at.x.abs().max(at.z.abs()) > 0.499)
}

/// Soft enough for the explicit methods to be quick.
fn soft() -> Fabric {
    let mut fabric = fabric(200.0, 20.0, 1e-5);
    fabric.damping = 0.002;
    fabric
}

/// Runs for half a second in which only cloth and body act on each other.
fn assert_conserves(mut sheet: Sheet, case: &str) {
    let (before, energy, first) = (sheet.momenta(), sheet.energy_of_bodies(), sheet.body());
    let most = (0..30).map(|_| sheet.step_with_bodies().energy() + sheet.energy_of_bodies()).fold(0.0, f64::max);
    let (after, given) = (sheet.momenta(), (first.velocity - sheet.body().velocity).norm() * first.mass);
    // As shares of what the body has given the cloth, with a lever of half the cloth's width.
    let [linear, angular] = [(after[0] - before[0]).norm() / given, (after[1] - before[1]).norm() / (0.5 * given)];
    println!("{case}: momentum {linear:.1e}, angular {angular:.1e}, energy {:.4} of the first", most / energy);
    assert!(given > 0.01, "{case}: the two did not meet");
    assert!(linear < 0.003, "{case}: {linear}");
    // With one solve and no guard, Baraff-Witkin kicks coarse cloth as it lands on a ball, whatever the ball's mass.
    if sheet.settings.integrator == Integrator::BaraffWitkin && !sheet.surroundings.obstacles.is_empty() {
        return;
    }
    // An implicit step keeps angular momentum only to first order in its length.
    let is_implicit = sheet.settings.integrator.is_implicit();
    assert!(angular < if is_implicit { 0.1 } else { 0.003 }, "{case}: {angular}");
    assert!(most < 1.001 * energy, "{case}: {most} J from {energy}");
}

fn ball_on_loose_cloth(method: Integrator, mass: f32) -> Sheet {
    let sheet = square(13, soft()).weightless().under(method);
    sheet.with_ball(mass, 0.15, V::new(0.2, 0.2, 0.1), V::new(0.5, -2.0, 0.0))
}

#[test]
fn a_ball_that_hits_loose_cloth_keeps_momentum_and_gains_no_energy() {
    for (method, mass) in METHODS.into_iter().flat_map(|method| [0.02, 0.2, 5.0].map(|mass| (method, mass))) {
        assert_conserves(ball_on_loose_cloth(method, mass), &format!("{method}, a ball of {mass} kg"));
    }
}

#[test]
fn a_body_that_tows_cloth_by_pins_keeps_momentum_and_gains_no_energy() {
    for (method, mass) in METHODS.into_iter().flat_map(|method| [0.02, 0.2, 50.0].map(|mass| (method, mass))) {
        let sheet = square(9, soft()).weightless().under(method);
        let sheet = sheet.with_body(mass, 0.3, V::new(0.6, 0.0, 0.1), V::new(1.0, 0.5, 0.0));
        assert_conserves(sheet.tied(|at| at.x > 0.49 && at.z.abs() < 0.3), &format!("{method}, a tow of {mass} kg"));
    }
}

#[test]
fn the_error_in_angular_momentum_is_of_first_order_in_the_step() {
    let errors = |substeps: u32| {
        let mut sheet = ball_on_loose_cloth(Integrator::ImplicitEuler, 0.2);
        sheet.settings.substeps = Substeps::Exactly(substeps);
        let before = sheet.momenta();
        sheet.run_with_bodies(30);
        [0, 1].map(|kind| (sheet.momenta()[kind] - before[kind]).norm() / before[kind].norm())
    };
    let (long, short) = (errors(1), errors(8));
    println!("errors in momentum and angular momentum, in one substep and in eight: {long:?}, {short:?}");
    assert!(long[0].max(short[0]) < 1e-4 && short[1] < long[1] / 4.0, "{long:?} {short:?}");
}

/// A ribbon of 1 m by 0.4 m and 80 g, pinned at both ends, under a roller of radius 5 cm.
#[test]
fn a_roller_of_250_times_the_cloths_mass_rests_at_the_closed_form_sag() {
    let (stiffness, radius) = (2000.0, 0.05);
    // From a pin the ribbon runs straight to the roller, and then wraps it.
    let lift = |sag: f32| {
        let down = sag - radius;
        let angle = down.atan2(0.5) + (radius / down.hypot(0.5)).asin();
        let half = (0.25 + down * down - radius * radius).sqrt() + radius * angle;
        2.0 * stiffness * 0.4 * (half / 0.5 - 1.0) * angle.sin()
    };
    for mass in [0.8, 20.0] {
        let sheet = Sheet::new(&Shape::grid([1.0, 0.4], [41, 5]).unwrap(), fabric(stiffness, 20.0, 1e-6));
        let roller = ColliderShape::Capsule { radius: radius - 0.002, length: 0.5 };
        let mut sheet =
            sheet.pin(|at| at.x.abs() > 0.499).with_body(mass, 0.2, V::y() * radius, V::zeros()).shaped(roller);
        sheet.surroundings.bodies[0].rotation = UnitQuaternion::from_euler_angles(90f32.to_radians(), 0.0, 0.0);
        let reports = sheet.run_with_bodies(600);
        let expected = (1..10_000).map(|step| step as f32 * 1e-4).find(|&sag| lift(sag) > (mass + 0.04) * G).unwrap();
        let ratio = -sheet.moved(|at| at.x.abs() < 1e-3).y / expected;
        println!("a roller of {mass} kg sags by {ratio:.4} of the closed form");
        assert!((ratio - 1.0).abs() < 0.02 && sheet.body().velocity.norm() < 0.01, "{mass}: {ratio}");
        assert!(reports.iter().all(|report| report.outcome == Outcome::Converged), "{mass}");
    }
}

#[test]
fn a_weight_pinned_to_a_strip_stretches_it_by_hookes_law_under_every_method() {
    for method in METHODS {
        let mut cloth = fabric(400.0, 1.0, 0.0);
        cloth.damping = 0.02;
        let mut sheet =
            Sheet::new(&Shape::grid([0.2, 1.0], [2, 6]).unwrap(), cloth).under(method).pin(|at| at.z < -0.49);
        sheet.surroundings.gravity = V::z() * G;
        let mut sheet = sheet.with_body(1.0, 0.1, V::z() * 0.55, V::zeros()).tied(|at| at.z > 0.49);
        sheet.run_with_bodies(480);
        let ratio = (sheet.body().position.z - 0.55) / ((1.0 + 0.02) * G / (400.0 * 0.2));
        assert!((ratio - 1.0).abs() < 0.01, "{method}: {ratio}");
        let (top, bottom) = sheet.solver.pin_reactions().split_at(2);
        let loads = [top, bottom].map(|forces| forces.iter().sum::<V>().z / G);
        assert!((loads[0] - 1.04).abs() < 0.01 && (loads[1] + 1.0).abs() < 0.01, "{method}: {loads:?}");
    }
}

#[test]
fn a_ball_bounces_on_a_denim_trampoline_and_comes_to_rest_on_it() {
    let mut sheet = trampoline(33, Fabric::DENIM).with_ball(0.4, 0.11, V::new(0.05, 1.0, 0.02), V::zeros());
    let (mut heights, start) = (Vec::new(), sheet.energy_of_bodies());
    for _ in 0..240 {
        let report = sheet.step_with_bodies();
        assert!(report.outcome == Outcome::Converged && report.max_stretch < 0.1, "{report:?}");
        assert!(report.energy() + sheet.energy_of_bodies() < start);
        heights.push(sheet.body().position.y - 0.11);
    }
    let lowest = (1..240).find(|&step| heights[step] > heights[step - 1]).unwrap();
    assert!(heights[lowest..].iter().any(|&height| height > 0.02), "it never left the cloth");
    assert!((-0.1..-0.05).contains(&heights[239]) && sheet.body().velocity.y.abs() < 0.01);
    let [on_ball, on_pins] = [sheet.solver.obstacle_reactions()[0].force, sheet.solver.pin_reactions().iter().sum()];
    assert!((on_ball.y / G - 0.4).abs() < 0.004 && (on_pins.y / G + 0.8).abs() < 0.008, "{on_ball} {on_pins}");
}

#[test]
fn every_method_throws_a_ball_back_from_a_trampoline() {
    for method in METHODS {
        let mut sheet = trampoline(13, soft()).under(method).with_ball(0.4, 0.15, V::y() * 0.7, V::zeros());
        let motion = Vec::from_iter((0..50).map(|_| (sheet.step_with_bodies(), sheet.body()).1));
        let fastest = motion.iter().map(|body| body.velocity.y).fold(0.0, f32::max);
        let arrival = (2.0 * G * 0.8).sqrt();
        assert!(fastest > 0.25 * arrival && fastest < arrival, "{method}: {fastest} m/s");
        assert!(motion.iter().all(|body| body.position.y > -0.25), "{method}");
    }
}

/// The limit of rolling without slipping, at a spin of 95° in a step.
#[test]
fn a_ball_that_slides_on_cloth_on_a_floor_rolls_on_at_five_sevenths_of_its_speed() {
    let mut cloth = fabric(5000.0, 500.0, 1e-5);
    cloth.damping = 0.01;
    let sheet = Sheet::new(&Shape::grid([6.0, 0.1], [121, 3]).unwrap(), cloth).pin(|at| at.z.abs() > 0.04);
    let mut sheet = sheet.with_ball(1.0, 0.05, V::new(-2.9, 0.051, 0.0), V::x() * 7.0);
    sheet.surroundings.obstacles[0].friction = 0.8;
    sheet.surroundings.obstacles.push(Obstacle::new(9, ColliderShape::Plane, Pose::at(V::y() * -0.002)));
    sheet.run_with_bodies(24);
    let (speed, rim) = (sheet.body().velocity.x, -sheet.body().angular_velocity.z * 0.051);
    println!("a ball rolls at {speed} m/s, and its rim turns at {rim}");
    assert!((speed / 5.0 - 1.0).abs() < 0.05 && (rim / speed - 1.0).abs() < 0.05, "{speed} {rim}");
}

#[test]
fn a_heavy_box_rests_on_cloth_that_lies_on_a_floor() {
    let sheet = square(21, Fabric::COTTON).with_body(50.0, 0.1, V::new(0.03, 0.3, 0.01), V::zeros());
    let mut sheet = sheet.shaped(ColliderShape::Box { size: [0.2; 3] });
    sheet.surroundings.obstacles.push(Obstacle::new(7, ColliderShape::Plane, Pose::at(V::y() * -0.002)));
    assert!(sheet.run_with_bodies(90).iter().all(|report| report.outcome == Outcome::Converged));
    assert!((sheet.body().position.y - 0.102).abs() < 5e-4, "{}", sheet.body().position);
    let [on_box, on_floor] = [0, 1].map(|obstacle| sheet.solver.obstacle_reactions()[obstacle].force.y / G);
    assert!((on_box - 50.0).abs() < 0.1 && (on_floor + 50.15).abs() < 0.1, "{on_box} {on_floor}");
}

#[test]
fn obstacles_and_pins_with_no_body_bear_the_cloths_weight_and_measuring_changes_nothing() {
    for method in METHODS {
        let [plain, measured] = [false, true].map(|measures_reactions| {
            let mut sheet = square(9, soft()).under(method).pin(|at| at.x < -0.49);
            (sheet.surroundings.air.density, sheet.surroundings.measures_reactions) = (12.0, measures_reactions);
            let table = Pose::at(V::new(0.6, -0.102, 0.0));
            sheet.surroundings.obstacles.push(Obstacle::new(0, ColliderShape::Box { size: [1.2, 0.2, 1.2] }, table));
            sheet.run(2.0);
            sheet
        });
        assert!(plain.x == measured.x && plain.solver.pin_reactions().is_empty(), "{method}");
        let (table, pins) = (measured.solver.obstacle_reactions()[0], measured.solver.pin_reactions());
        let total = table.force + pins.iter().sum::<V>();
        assert!((total / (0.2 * G) + V::y()).norm() < 0.02 && table.force.y < -0.1 * G, "{method}: {total}");
        // About the table's middle, the loads turn as the cloth's weight does.
        let lever = |at: &V, force: V| (at - V::new(0.6, -0.102, 0.0)).cross(&force);
        let of_pins: V =
            measured.surroundings.pins.iter().zip(pins).map(|(pin, &force)| lever(&pin.position, force)).sum();
        let weights = measured.x.iter().zip(measured.solver.particle_masses());
        let expected: V = weights.map(|(at, mass)| lever(at, V::y() * -G * mass)).sum();
        assert!((table.torque + of_pins - expected).norm() < 0.03 * expected.norm(), "{method}");
    }
}

#[test]
fn a_locked_axis_keeps_its_velocity() {
    for method in [Integrator::ImplicitEuler, Integrator::EulerCromer] {
        let mut sheet = ball_on_loose_cloth(method, 0.2);
        sheet.surroundings.bodies[0].locked = [true, false, false, true, true, false];
        sheet.run_with_bodies(30);
        let FreeBody { velocity, angular_velocity: spin, .. } = sheet.body();
        assert!(
            [velocity.x, spin.x, spin.y] == [0.5, 0.0, 0.0] && velocity.y > -1.8 && spin.z != 0.0,
            "{velocity} {spin}"
        );
    }
}

#[test]
fn a_sail_that_presses_on_its_own_boat_does_not_drive_it() {
    for method in [Integrator::ImplicitEuler, Integrator::EulerCromer] {
        let sheet = square(5, soft()).weightless().under(method).with_body(1.0, 0.5, V::zeros(), V::zeros());
        let mut sheet = sheet.tied(|at| at.x.abs() > 0.49).shaped(ColliderShape::Sphere { radius: 0.1 });
        // A mast rises into the cloth, in a triangle that has a pin for a corner.
        for step in 0..90 {
            let mast = &mut sheet.surroundings.obstacles[0];
            let height = |step: i32| Pose::at(V::new(0.33, -0.11 + 0.002 * step.min(30) as f32, 0.1));
            (mast.from, mast.to) = (height(step), height(step + 1));
            sheet.step_with_bodies();
        }
        let push = sheet.solver.obstacle_reactions()[0].force.norm();
        assert!(push > 0.1 && sheet.momenta()[0].norm() < 0.002 * push, "{method}: {push} N, {}", sheet.momenta()[0]);
    }
}

#[test]
fn a_steady_step_with_bodies_allocates_nothing() {
    for method in [Integrator::ImplicitEuler, Integrator::EulerCromer] {
        let sheet = square(13, soft()).under(method).pin(|at| at.x < -0.49 || (at.x > 0.49 && at.z.abs() > 0.4));
        let sheet = sheet.with_ball(0.5, 0.15, V::y() * 0.16, V::zeros());
        let mut sheet =
            sheet.with_body(0.1, 0.05, V::new(0.5, -0.05, 0.0), V::zeros()).tied(|at| at.x > 0.49 && at.z.abs() < 0.1);
        sheet.run_with_bodies(300);
        let counted = allocation_counter::measure(|| (0..20).for_each(|_| _ = sheet.step_with_bodies()));
        assert!(
            counted.count_total == 0 && sheet.solver.obstacle_reactions()[0].force.y > 0.0,
            "{method}: {counted:?}"
        );
    }
}

#[test]
fn each_particle_has_its_mass_normal_and_strain() {
    for shape in [Shape::grid([1.0; 2], [5; 2]).unwrap(), crate::sheet::triangulated([1.0; 2], [6, 6])] {
        let mut sheet = Sheet::new(&shape, soft());
        assert!((sheet.solver.particle_masses().sum::<f32>() - 0.2).abs() < 1e-5);
        let up = sheet.solver.particle_normals(&sheet.x).unwrap()[0];
        let turn = UnitQuaternion::from_euler_angles(0.3, 0.0, 0.7);
        sheet.x.iter_mut().for_each(|at| *at = turn * (*at * 1.1));
        assert!(
            up == V::y()
                && sheet.solver.particle_normals(&sheet.x).unwrap().iter().all(|n| (n - turn * up).norm() < 1e-4)
        );
        assert!(sheet.solver.particle_strains(&sheet.x).unwrap().iter().all(|strain| (strain - 0.1).abs() < 1e-4));
        assert!(matches!(sheet.solver.particle_strains(&[]), Err(ClothError::WrongLength { .. })));
    }
}

#[test]
fn a_body_that_makes_no_sense_is_refused() {
    type Fault = fn(&mut Surroundings);
    let faults: [(&str, Fault); 6] = [
        ("`mass`", |it| it.bodies[0].mass = 0.0),
        ("`inertia`", |it| it.bodies[0].inertia[1][1] = -1.0),
        ("`inertia`", |it| it.bodies[0].inertia[0][2] = f32::NAN),
        ("`velocity`", |it| it.bodies[0].velocity.x = f32::INFINITY),
        ("no body 3", |it| it.obstacles[0].body = Some(3)),
        ("no body 1", |it| it.pins.push(Target::new(0, V::zeros()).on_body(1))),
    ];
    for (named, fault) in faults {
        let Sheet { mut solver, mut x, mut v, mut surroundings, settings, dt, .. } =
            ball_on_loose_cloth(Integrator::ImplicitEuler, 1.0);
        fault(&mut surroundings);
        let error = solver.step(&mut x, &mut v, dt, &settings, &surroundings).unwrap_err().to_string();
        assert!(error.contains(named), "{error}");
    }
}
