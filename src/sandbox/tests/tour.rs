//! The tour, walked by its controls, with each thing that it says checked against closed forms or the reports.

use std::f64::consts::TAU;

use bevy::prelude::*;
use bevy_egui::{EguiContext, egui};

use super::rig::{Rig, source};
use crate::methods::{EXACT_COLOUR, describe};
use crate::plugin::Positions;
use crate::sandbox::history::History;
use crate::sandbox::lesson::steps::{EXPERIMENTS, STEPS};
use crate::sandbox::lesson::tour::{Progress, Tour};
use crate::sandbox::panel::layout::{Layout, Page};
use crate::sandbox::panel::marks::Uncovered;
use crate::sandbox::panel::widgets::glossary::GLOSSARY;
use crate::sandbox::spring_view::{BOB_RADIUS, Bob, metres_per_unit, rest_length};
use crate::sandbox::unsaved::Unsaved;
use crate::scene::{Sample, SceneClock};
use crate::sim::{Integrator, Outcome};

/// Of the built-in spring: √(40 N/m / 1 kg), and 20 steps a second.
const OMEGA: f64 = 6.324_555_320_336_759;
const H: f64 = 0.05;
const EULER_FACTOR: f64 = 1.0 + H * H * OMEGA * OMEGA;

#[track_caller]
fn assert_near(value: f64, expected: f64, share: f64) {
    assert!((value - expected).abs() <= share * expected.abs(), "{value} is not within {share} of {expected}");
}

struct Student(Rig);

impl Student {
    /// At the start of an experiment, chosen from the card's menu.
    fn at(experiment: usize) -> Self {
        let mut rig = Rig::new(source("spring", &[]));
        rig.world().resource_mut::<Tour>().go_to(3);
        let item = format!("{}. {}", experiment + 1, EXPERIMENTS[experiment]);
        ["Tour", "Experiment", &item].into_iter().for_each(|widget| rig.click(widget));
        rig.run(2);
        let student = Self(rig);
        assert_eq!((student.tour().step().experiment, student.tour().progress), (experiment, Progress::Waiting));
        student
    }

    fn tour(&self) -> &Tour {
        self.0.app.world().resource()
    }

    fn history(&self) -> &History {
        self.0.app.world().resource()
    }

    fn egui(&mut self) -> egui::Context {
        let world = self.0.world();
        world.query::<&mut EguiContext>().single_mut(world).unwrap().get_mut().clone()
    }

    /// One for each step taken.
    fn samples(&self, copy: usize) -> Vec<Sample> {
        self.history().copies[copy].samples.iter().filter(|sample| sample.time > 0.0).copied().collect()
    }

    fn last(&self) -> Sample {
        *self.history().copies[0].samples.back().unwrap()
    }

    /// What the card shows for this gauge: now for each copy, and before the task.
    fn gauge(&self, name: &str) -> (Vec<f64>, Option<f64>) {
        let tour = self.tour();
        let index = tour.step().gauges.iter().position(|gauge| gauge.name == name).expect(name);
        (tour.readings[index].iter().map(|value| value.expect(name)).collect(), tour.earlier_readings[index][0])
    }

    fn read(&self, name: &str) -> f64 {
        self.gauge(name).0[0]
    }

    fn change_in(&self, name: &str) -> f64 {
        self.read(name) / self.gauge(name).1.unwrap()
    }

    /// So that a check cannot outlive the words that it is about.
    #[track_caller]
    fn is_told(&self, words: &str) {
        assert!(self.tour().text().is_some_and(|text| text.contains(words)), "{:?}", self.tour().text());
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        for _ in 0..3000 {
            self.0.run(1);
            if holds(self) {
                return;
            }
        }
        panic!("waited in vain in step {}", self.tour().place + 1);
    }

    fn watch_to(&mut self, time: f64) {
        self.until(|student| student.0.app.world().resource::<SceneClock>().time >= time);
    }

    fn particles(&mut self) -> f64 {
        let world = self.0.world();
        world.query::<&Positions>().iter(world).map(|positions| positions.len() as f64).sum()
    }

    fn sees_a_ring(&self) -> bool {
        self.0.widgets.keys().any(|name| name.starts_with("Ring round"))
    }

    fn has_blown_up(&self) -> bool {
        self.history().has_all_blown_up()
    }

    /// Clicks what has a ring round it, as the card asks.
    fn obey(&mut self) {
        let route = self.tour().step().task.as_ref().unwrap().route;
        self.0.run(if route.section.is_empty() { 1 } else { 14 });
        for &control in route.controls {
            self.until(|student| student.0.widgets.contains_key(&format!("Ring round {control}")));
            self.0.click(control);
        }
        self.0.run(2);
        assert!(self.0.widgets.contains_key("Done") && !self.sees_a_ring());
    }

    fn next(&mut self) {
        self.0.click("Next");
        self.0.run(2);
        assert!(self.0.world().resource::<Unsaved>().put_aside.is_empty(), "the tour's own changes were kept");
    }

    /// The card is clear of what else is drawn over the view, and of the cloth.
    fn assert_nothing_is_hidden(&mut self) {
        let egui = self.egui();
        let area = |name: &'static str| egui.memory(|memory| memory.area_rect(name)).unwrap();
        let view = self.0.world().resource::<Layout>().view.unwrap();
        let clear = self.0.world().resource::<Uncovered>().0.unwrap();
        assert!(view.contains_rect(area("tour")) && !clear.intersects(area("tour")), "{:?}", area("tour"));
        assert!(clear.contains_rect(area("heading")));
        if self.0.widgets.contains_key("Back to implicit") {
            assert!(clear.contains_rect(area("blow-up")));
        } else {
            for place in self.0.drawn() {
                let at = self.0.on_screen(place).unwrap();
                assert!(clear.x_range().contains(at.x), "{at} in step {}", self.tour().place + 1);
            }
        }
    }
}

#[test]
fn the_curtain_blows_up_and_both_cures_work() {
    let mut student = Student::at(0);
    student.watch_to(1.1);
    student.is_told("vibrates several times");
    let (h, omega) = (student.read("Step h"), student.history().copies[0].mode.frequency);
    assert_near(student.read("Vibrations in a step"), h * omega / TAU, 1e-9);
    assert!(h * omega / TAU > 3.0 && student.last().report.solves > 0 && student.last().report.substeps == 1);
    student.assert_nothing_is_hidden();
    student.obey();
    student.is_told("in a few steps the curtain is gone");
    student.until(Student::has_blown_up);
    let exploding = student.samples(0).iter().filter(|sample| sample.report.solves == 0).count();
    assert!(exploding < 10 && student.read("Fastest mode, each step") > 10.0, "{exploding}");

    student.next();
    student.is_told("this h is far over it");
    assert!(student.read("Step h") > 10.0 * student.read("Longest stable h"));
    student.until(|student| student.0.widgets.contains_key("Back to implicit"));
    student.0.run(2);
    student.assert_nothing_is_hidden();
    student.obey();
    student.is_told("The curtain is back");
    student.watch_to(0.2);
    assert!(!student.has_blown_up() && student.last().report.max_stretch < 0.5);
    assert!(student.read("Step h") < student.read("Longest stable h") && student.read("Substeps") > 10.0);

    student.next();
    assert!(student.read("Substeps") > 10.0);
    student.obey();
    student.is_told("One substep does it");
    student.watch_to(student.last().time + 0.2);
    assert!(student.last().report.substeps == 1 && student.last().report.max_stretch < 0.5);
    assert_eq!(student.0.session().solver(0).settings.integrator, Integrator::Bdf2);
}

/// Euler-Cromer and Verlet both turn by this angle in each step.
fn symplectic_angle() -> f64 {
    2.0 * (H * OMEGA / 2.0).asin()
}

#[test]
fn the_spring_gains_energy_and_then_only_drifts() {
    let mut student = Student::at(1);
    assert!(student.0.world().resource::<Layout>().page == Some(Page::Plots));
    student.is_told("multiplies the energy by 1 + h²ω²");
    student.until(Student::has_blown_up);
    assert_near(student.read("1 + h²ω²"), EULER_FACTOR, 1e-4);
    assert_near(student.read("Energy, each step"), EULER_FACTOR, 1e-4);
    student.until(|student| student.0.widgets.contains_key("On to Euler-Cromer"));
    student.0.click("On to Euler-Cromer");
    student.0.run(2);
    assert_eq!(student.tour().progress, Progress::Done);
    student.0.world().resource_mut::<Tour>().go_to(3);
    student.0.run(2);

    student.obey();
    student.is_told("creeps ahead");
    student.watch_to(2.0);
    let early = student.read("Largest error so far");
    student.watch_to(9.0);
    assert!(student.read("Largest error so far") > 1.5 * early && symplectic_angle() > H * OMEGA);
    assert_near(student.read("Energy, each step"), 1.0, 2e-3);
    let (angle, largest_error) = (symplectic_angle(), |x: &dyn Fn(f64) -> f64, samples: Vec<Sample>| {
        let error = |sample: &Sample| (x((sample.time / H).round()) - 0.5 * (OMEGA * sample.time).cos()).abs();
        samples.iter().map(error).fold(0.0, f64::max)
    });
    let cromer = |n: f64| 0.5 * (angle * (n + 0.5)).cos() / (angle / 2.0).cos();
    assert_near(student.read("Largest error so far"), largest_error(&cromer, student.samples(0)), 1e-3);
    // The loop is closed: this quadratic form does not change.
    for [(x, v), _] in student.samples(0).iter().filter_map(|sample| sample.spring) {
        assert_near(v * v + OMEGA * OMEGA * (x * x - H * x * v), OMEGA * OMEGA * 0.25, 1e-3);
    }
    student.until(|student| student.0.app.world().resource::<SceneClock>().time < 1.0);

    student.next();
    student.is_told("Verlet drifts as fast as Euler-Cromer, but starts in time");
    student.watch_to(9.0);
    let errors = student.gauge("Largest error so far").0;
    assert_near(errors[0], largest_error(&cromer, student.samples(0)), 1e-3);
    assert_near(errors[1], largest_error(&|n| 0.5 * (angle * n).cos(), student.samples(1)), 1e-3);
    assert!(errors[0] > errors[1] && errors[1] > 20.0 * errors[2], "{errors:?}");
}

#[test]
fn implicit_euler_damps_more_than_bdf2() {
    let mut student = Student::at(2);
    student.is_told("keeps its swing");
    student.watch_to(5.0);
    assert_near(student.read("Energy left"), 1.0, 0.2);
    student.obey();
    student.is_told("fades within a few swings");
    student.watch_to(3.0);
    assert_near(student.read("Energy, each step"), EULER_FACTOR.recip(), 1e-4);
    assert_near(student.read("Energy left"), EULER_FACTOR.powf(-student.last().time / H), 0.01);
    student.watch_to(9.5);
    assert_near(student.read("Energy, each step"), EULER_FACTOR.recip(), 1e-3);

    student.next();
    student.obey();
    student.is_told("keeps much more");
    student.watch_to(3.0);
    let left = student.gauge("Energy left").0;
    assert!(left[0] < 0.01 && left[1] > 0.6, "{left:?}");

    student.next();
    student.is_told("takes the swing away sooner");
    for time in [0.5, 1.0, 2.0, 4.0, 5.8] {
        student.watch_to(time);
        let lost = student.gauge("Energy lost").0;
        assert!(lost[0] > lost[1] && lost[1] > 0.0 && student.last().report.substeps == 1, "{time} s: {lost:?}");
        student.assert_nothing_is_hidden();
    }
}

#[test]
fn stiffness_and_resolution_shorten_the_explicit_step() {
    let mut student = Student::at(3);
    for words in ["four times as stiff is about twice as fast", "about twice the ω"] {
        student.watch_to(0.9);
        assert!(student.sees_a_ring() && student.last().report.max_stretch < 0.5);
        let particles = student.particles();
        student.next();
        student.is_told(words);
        // The fastest mode is found again only a few times a second.
        student.0.run(8);
        for time in [2.0, 2.5] {
            student.watch_to(time);
            assert_near(student.change_in("ω, rad/s"), 2.0, 0.15);
            assert!((2.0..3.0).contains(&student.change_in("Substeps")), "{}", student.change_in("Substeps"));
            assert_near(student.read("Substeps"), student.last().report.substeps.into(), 0.1);
            student.assert_nothing_is_hidden();
        }
        assert!([1.0, 625.0 / 169.0].contains(&(student.particles() / particles)));
        student.next();
    }
    student.is_told("hold hω under 2");
    assert!(student.read("hω") < 2.0 && student.read("Fastest mode, each step") <= 1.0);
    student.obey();
    student.is_told("the sheet blows up");
    student.until(|student| student.0.widgets.contains_key("Back to implicit"));
    student.0.run(2);
    student.assert_nothing_is_hidden();
    let far = student.read("hω");
    assert!(far > 10.0 && student.read("Fastest mode, each step") > 10.0);

    student.next();
    student.is_told("as far off the plot");
    student.watch_to(1.0);
    assert_near(student.read("hω"), far, 0.1);
    // 1/|1 − hλ|, where λ is nearly iω.
    assert_near(student.read("Fastest mode, each step"), student.read("hω").hypot(1.0).recip(), 0.02);
    assert!(student.last().report.substeps == 1 && student.last().report.max_stretch < 0.5);
}

#[test]
fn weaker_preconditioners_take_more_iterations() {
    let mut student = Student::at(4);
    let mean_iterations = |student: &mut Student| {
        student.watch_to(0.7);
        let counts: Vec<f64> = student.samples(0).iter().map(|sample| sample.report.cg_iterations.into()).collect();
        let mean = counts.iter().sum::<f64>() / counts.len() as f64;
        assert_near(student.read("Iterations a step, first second"), mean, 1e-9);
        student.assert_nothing_is_hidden();
        mean
    };
    let multigrid = mean_iterations(&mut student);
    student.is_told("until the residual is under the tolerance");
    assert!(student.read("Not converged, first second") == 0.0);
    assert!(student.last().report.residual <= student.0.session().solver(0).settings.tolerance);
    student.obey();
    student.is_told("far more slowly");
    let jacobi = mean_iterations(&mut student);
    let samples = student.samples(0);
    let capped = samples.iter().filter(|sample| sample.report.outcome == Outcome::NotConverged).count();
    assert_near(student.read("Not converged, first second"), capped as f64 / samples.len() as f64, 1e-9);
    student.next();
    student.is_told("often reaches its cap");
    assert!(4 * capped > samples.len());
    student.obey();
    student.is_told("more iterations still");
    let plain = mean_iterations(&mut student);
    assert!(jacobi > 4.0 * multigrid && plain > jacobi, "{multigrid}, {jacobi}, {plain}");
    student.next();
    assert!(!student.0.widgets.contains_key("Next") && student.tour().place == 0);
}

#[test]
fn every_step_sets_itself_up_in_any_order_and_next_does_its_task() {
    let mut student = Student::at(1);
    for place in (0..STEPS.len()).map(|turn| (5 * turn + 4) % STEPS.len()) {
        student.0.world().resource_mut::<Layout>().page = Some(Page::Inside);
        let mut session = student.0.session();
        (session.is_paused, session.speed, session.last_implicit) = (true, 0.1, Integrator::BaraffWitkin);
        student.0.world().resource_mut::<Tour>().go_to(place);
        student.0.run(2);
        let (step, session) = (&STEPS[place], student.0.session());
        assert!(session.scene.name.starts_with(step.bench.scene) && !session.is_paused && session.speed == 1.0);
        assert!(student.0.world().resource::<Layout>().page == step.bench.page);
        student.0.session().is_paused = true;
        student.next();
        let expected = if step.task.is_some() { (place, Progress::Done) } else { (place + 1, Progress::Waiting) };
        assert_eq!((student.tour().place, student.tour().progress), expected);
    }
}

#[test]
fn the_users_scene_outlasts_the_tour_and_a_changed_experiment_claims_nothing() {
    let mut student = Student(Rig::new(source("spring", &[])));
    student.0.session().scene.spring.as_mut().unwrap().oscillator.mass = 3.0;
    student.0.world().resource_mut::<Tour>().go_to(3);
    ["Tour", "Method", "Verlet"].into_iter().for_each(|widget| student.0.click(widget));
    student.0.run(2);
    assert_eq!(student.tour().text(), None);
    student.0.click("Set it up again");
    student.0.run(2);
    student.is_told("Explicit Euler multiplies");
    ["Scene", "Back to my spring"].into_iter().for_each(|widget| student.0.click(widget));
    student.0.run(2);
    assert_eq!(student.0.session().scene.spring.unwrap().oscillator.mass, 3.0);
    assert!(!student.0.widgets.contains_key("Next") && student.0.eye().0.sub_camera_view.is_none());
}

#[test]
fn terms_and_symbols_are_explained_by_a_tap_in_letters_that_the_fonts_have() {
    let mut student = Student(Rig::new(source("spring", &[])));
    student.0.click("Stability");
    let asked = [("Term CG", "Meaning of CG"), ("Term hλ", "Meaning of hλ"), ("Equation", "Symbols")];
    for (widget, explanation) in asked {
        student.0.click(widget);
        student.0.point_at(Vec2::new(1270.0, 300.0));
        student.0.run(5);
        assert!(student.0.widgets.contains_key(explanation), "{widget}");
        student.0.click_at(Vec2::new(1270.0, 300.0));
        student.0.run(2);
        assert!(!student.0.widgets.contains_key(explanation), "{widget}");
    }

    let mut texts: Vec<&str> = GLOSSARY.iter().flat_map(|term| [term.title, term.meaning]).collect();
    for method in Integrator::ALL.map(describe) {
        texts.extend(method.update.iter().chain(method.symbols.iter().flat_map(|(symbol, meaning)| [symbol, meaning])));
    }
    for step in &STEPS {
        texts.extend(step.task.iter().flat_map(|task| [task.prompt, task.result]).chain([step.text]));
    }
    // A missing letter is drawn with the same patch of the font's texture as any other missing one.
    let patch = |letter: char| {
        student.egui().fonts_mut(|fonts| {
            fonts.layout_no_wrap(letter.into(), default(), egui::Color32::WHITE).rows[0].glyphs[0].uv_rect.min
        })
    };
    let letters: Vec<char> =
        "\u{10fffd}\u{10fffc}".chars().chain(texts.concat().chars().filter(|it| !it.is_ascii())).collect();
    let patches: Vec<_> = letters.iter().copied().map(patch).collect();
    assert_eq!(patches[0], patches[1]);
    for (letter, own) in letters.iter().zip(&patches).skip(2) {
        assert_ne!(*own, patches[0], "no font has {letter}");
    }
}

#[test]
fn a_bob_has_its_curves_colour_and_stays_clear_of_the_post() {
    let copies = "variant=[{integrator='explicit-euler'},{integrator='verlet'}]";
    let starts = [("0.5", "0"), ("-1.5", "0"), ("1", "5"), ("-0.003", "0"), ("-70", "20")];
    for (number, (x0, v0)) in starts.into_iter().enumerate() {
        let sets: [&str; 3] = [&format!("spring.x0={x0}"), &format!("spring.v0={v0}"), copies];
        let mut rig = Rig::new(source("spring", &sets[..2 + number % 2]));
        let scene = rig.session().scene.clone();
        let mut has_been_stopped = false;
        for _ in 0..90 {
            rig.run(1);
            let world = rig.world();
            let mut bobs = world.query::<(&Bob, &Transform, &MeshMaterial3d<StandardMaterial>)>();
            for (bob, transform, material) in bobs.iter(world) {
                let method = bob.copy.map(|copy| scene.copies()[copy].solver.settings.integrator);
                let painted = world.resource::<Assets<StandardMaterial>>().get(material).unwrap().base_color;
                assert_eq!(
                    painted.to_srgba().to_u8_array_no_alpha(),
                    method.map_or(EXACT_COLOUR, |it| describe(it).colour)
                );
                assert!(transform.translation.x - BOB_RADIUS > -rest_length(&scene));
                assert_eq!(bob.is_stopped, transform.translation.x > bob.x / metres_per_unit(&scene));
                assert!(!bob.is_stopped || method == Some(Integrator::ExplicitEuler), "{method:?} from {x0}");
                has_been_stopped |= bob.is_stopped;
            }
        }
        assert_eq!(has_been_stopped, number % 2 == 1);
        // What is written beside a stopped bob is its place in the simulation.
        rig.session().is_paused = true;
        rig.run(2);
        let world = rig.world();
        let places: Vec<f32> = world.query::<&Positions>().iter(world).map(|positions| positions[1].x).collect();
        for bob in world.query::<&Bob>().iter(world).filter(|bob| bob.copy.is_some()) {
            assert!(places.iter().any(|x| (x - bob.x).abs() <= 1e-3 * x.abs()), "{} in {places:?}", bob.x);
        }
    }
}
