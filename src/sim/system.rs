//! The equations of motion of an island: all its forces, their Jacobian and their energy.

use std::ops::{Add, Range};

use fearless_simd::{Simd, dispatch};

use super::bodies::motion::Bodies;
use super::bodies::schur::Ties;
use super::elements::Elements;
use super::fan::Fan;
use super::forces::air::Airflow;
use super::forces::gas::Chamber;
use super::forces::pushes::Push;
use super::forces::stitches::Stitch;
use super::forces::zero_length::Grab;
use super::forces::{Assembly, Lengthening, Motion, Strain, Weights};
use super::linear::{Block, BlockMatrix, Vec3a};
use super::pin_loads::PinLoads;
use super::surroundings::Air;
use super::threads;

/// Positions and velocities, by row.
#[derive(Clone, PartialEq)]
pub struct State {
    pub x: Vec<Vec3a>,
    pub v: Vec<Vec3a>,
}

impl State {
    pub fn zero(rows: usize) -> Self {
        Self { x: vec![Vec3a::ZERO; rows], v: vec![Vec3a::ZERO; rows] }
    }

    pub fn copy_from(&mut self, other: &Self) {
        threads::copy(&mut self.x, &other.x);
        threads::copy(&mut self.v, &other.v);
    }

    /// The state as the forces take it, with dashpots that read the velocities.
    pub fn motion(&self) -> Motion<'_> {
        Motion { x: &self.x, v: &self.v, lengthening: Lengthening::FromVelocity }
    }
}

/// Sums and extremes over the particles.
#[derive(Clone, Copy, Default)]
pub struct Kinematics {
    pub kinetic: f64,
    pub potential: f64,
    pub top_speed_squared: f32,
    /// The greatest distance from the origin, squared, which sets the size of rounding errors.
    pub reach_squared: f32,
}

impl Add for Kinematics {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            kinetic: self.kinetic + other.kinetic,
            potential: self.potential + other.potential,
            top_speed_squared: self.top_speed_squared.max(other.top_speed_squared),
            reach_squared: self.reach_squared.max(other.reach_squared),
        }
    }
}

/// What acts on the particles from outside.
#[derive(Clone)]
pub struct Loads {
    pub gravity: Vec3a,
    pub air_density: f32,
    pub airflow: Airflow,
    pub grabs: Vec<Grab>,
    pub pushes: Vec<Push>,
    pub stitches: Vec<Stitch>,
    pub chambers: Vec<Chamber>,
}

#[derive(Clone)]
pub struct System {
    pub elements: Elements,
    pub loads: Loads,
    /// One over the mass, or zero for a pinned particle.
    pub mobility: Vec<f32>,
    pub pinned: Vec<u32>,
    /// Slots that couple a pinned particle to another, each with its row and column.
    pinned_slots: Vec<([u32; 2], u32)>,
    pub pin_loads: PinLoads,
    pub bodies: Bodies,
    /// Between the bodies and the rows of `matrix`.
    pub ties: Ties,
    /// Filled by [`Self::evaluate`].
    pub force: Vec<Vec3a>,
    pub matrix: BlockMatrix,
}

impl Loads {
    /// That of the stitches and of the air inside the cloth, J.
    pub fn stored_energy(&self, x: &[Vec3a]) -> f64 {
        self.stitches.iter().map(|stitch| stitch.energy(x)).chain(self.chambers.iter().map(|gas| gas.energy(x))).sum()
    }
}

impl System {
    pub fn new(elements: Elements, matrix: BlockMatrix) -> Self {
        let rows = matrix.size();
        let loads = Loads {
            gravity: Vec3a::ZERO,
            air_density: 0.0,
            airflow: Airflow::new(rows),
            grabs: Vec::new(),
            pushes: Vec::new(),
            stitches: Vec::new(),
            chambers: Vec::new(),
        };
        let mobility = elements.masses.iter().map(|mass| mass.recip()).collect();
        let force = vec![Vec3a::ZERO; rows];
        let (pinned, pinned_slots, pin_loads, bodies, ties) = Default::default();
        Self { elements, loads, mobility, pinned, pinned_slots, pin_loads, bodies, ties, force, matrix }
    }

    /// Must follow the addition of rows.
    pub fn fit_to_matrix(&mut self) {
        let rows = self.matrix.size();
        self.loads.airflow = Airflow::new(rows);
        self.force.resize(rows, Vec3a::ZERO);
        self.mobility.resize(rows, 0.0);
        self.update_mobility();
    }

    /// Must follow any change of `pinned` or of the masses.
    pub fn update_mobility(&mut self) {
        let Self { mobility, pinned, pinned_slots, .. } = self;
        mobility.iter_mut().zip(&self.elements.masses).for_each(|(mobility, mass)| *mobility = mass.recip());
        pinned.iter().for_each(|&row| mobility[row as usize] = 0.0);
        let held = |[i, j]: [u32; 2]| i != j && (mobility[i as usize] == 0.0 || mobility[j as usize] == 0.0);
        pinned_slots.clear();
        pinned_slots.extend(self.matrix.entries().zip(0..).filter(|&(entry, _)| held(entry)));
    }

    /// Samples the wind for a step that starts at `time`.
    pub fn blow(&mut self, air: &Air, time: f64, origin: Vec3a, x: &[Vec3a]) {
        self.loads.air_density = air.density;
        self.loads.airflow.is_present = air.density > 0.0 && !self.elements.faces.is_empty();
        if self.loads.airflow.is_present {
            dispatch!(self.matrix.level, _ => self.loads.airflow.blow(air, time, origin, x));
        }
    }

    /// Adds their jets to the wind that [`Self::blow`] has sampled.
    pub fn add_jets(&mut self, fans: &[Fan], origin: Vec3a, x: &[Vec3a]) {
        let airflow = &mut self.loads.airflow;
        fans.iter().filter(|_| airflow.is_present).for_each(|fan| fan.blow(origin, x, &mut airflow.wind));
    }

    /// Fixes the air's drag at its value in `state`.
    pub fn update_drag(&mut self, state: &State) {
        let Loads { airflow, air_density, .. } = &mut self.loads;
        if airflow.is_present {
            dispatch!(self.matrix.level, simd => airflow.update_drag(simd, *air_density, &self.elements.faces, &state.x, &state.v));
        }
    }

    /// Fills `force`, and `matrix` if there are `weights`; then returns [`Self::objective`] as well.
    pub fn evaluate(&mut self, motion: Motion, weights: Option<Weights>) -> f64 {
        let Self { elements, loads, force, matrix, .. } = self;
        let level = matrix.level;
        let cloth = matrix.assemble(force, weights.is_some(), &|rows, row_offsets, window| {
            let mut out = Assembly { window, row_offsets, weights };
            dispatch!(level, simd => assemble_rows(simd, elements, loads, rows, motion, &mut out))
        });
        loads.chambers.iter_mut().for_each(|chamber| chamber.add_forces(motion.x, force));
        let (row_offsets, window) = matrix.whole_window(force);
        let mut out = Assembly { window, row_offsets, weights };
        loads.grabs.iter().for_each(|grab| grab.assemble(motion.x, &mut out));
        loads.stitches.iter().for_each(|stitch| stitch.assemble(motion.x, &mut out));
        loads.pushes.iter().for_each(|push| *out.force(push.node) += push.force);
        cloth + self.load_terms(motion)
    }

    /// `M⁻¹ f`, which is zero on the pins.
    pub fn accelerations(&mut self, state: &State, out: &mut [Vec3a]) {
        self.update_drag(state);
        self.evaluate(state.motion(), None);
        for ((out, &force), &mobility) in out.iter_mut().zip(&self.force).zip(&self.mobility) {
            *out = force * mobility;
        }
    }

    /// Before the pins are cut out of a step of length `tau`: keeps their rows, and gives the bodies those of their riders.
    pub fn keep_pinned_rows(&mut self, b: &[Vec3a], tau: f32) {
        let Self { pinned_slots, pin_loads, bodies, ties, matrix, mobility, .. } = self;
        pin_loads.note_rhs(b, tau);
        pin_loads.cut.clear();
        for &([i, j], slot) in &*pinned_slots {
            let rows = [[i, j], [j, i]].map(|pair| pair.map(|row| row as usize));
            let held = rows.into_iter().filter(|&[row, _]| mobility[row] == 0.0);
            pin_loads.cut.extend(held.map(|[row, column]| (row, column, matrix.blocks()[slot as usize])));
        }
        for rider in 0..bodies.rider_count() {
            let (row, point) = bodies.rider(rider);
            pin_loads.cut.push((row, row, *matrix.diagonal(row)));
            bodies.pull(point, b[row], tau);
        }
        for &(row, column, block) in &pin_loads.cut {
            match (bodies.point_of(row), bodies.point_of(column)) {
                (Some(point), Some(other)) => bodies.couple(point, other, block),
                (Some(point), None) if mobility[column] > 0.0 => ties.add(column, point, block),
                _ => {}
            }
        }
    }

    /// Cuts the pins out of `A x = b`, so that their part of `x` is exactly zero.
    pub fn hold_pins(&mut self, b: &mut [Vec3a], x: &mut [Vec3a]) {
        self.pinned_slots.iter().for_each(|&(_, slot)| self.matrix.blocks_mut()[slot as usize] = Block::ZERO);
        for row in self.pinned.iter().map(|&row| row as usize) {
            *self.matrix.diagonal_mut(row) = Block::identity(self.elements.masses[row]);
            (b[row], x[row]) = (Vec3a::ZERO, Vec3a::ZERO);
        }
    }

    /// Elastic energy and stretch. Also writes each spring's length.
    pub fn measure(&self, motion: Motion, lengths: &mut [f32]) -> Strain {
        self.elements.measure(self.matrix.level, motion, lengths)
    }

    /// The function of an implicit step's end state whose gradient is minus the forces of the
    /// elements and of all loads but gravity and the wind. `strain` must come from [`Self::measure`] at `motion`.
    pub fn objective(&self, motion: Motion, strain: &Strain) -> f64 {
        strain.energy + strain.dissipation + self.load_terms(motion)
    }

    fn load_terms(&self, motion: Motion) -> f64 {
        let pushes = self.loads.pushes.iter().map(|push| push.objective(motion.v, motion.lengthening.time()));
        self.loads.grabs.iter().map(|grab| grab.energy(motion.x)).chain(pushes).sum::<f64>()
            + self.loads.stored_energy(motion.x)
    }

    pub fn kinematics(&self, state: &State) -> Kinematics {
        let precise = |a: Vec3a, b: Vec3a| (0..3).map(|axis| f64::from(a.0[axis]) * f64::from(b.0[axis])).sum::<f64>();
        threads::sum(0..state.x.len(), &|rows| {
            let particle = |row: usize| {
                let (x, v, mass) = (state.x[row], state.v[row], f64::from(self.elements.masses[row]));
                Kinematics {
                    kinetic: if self.mobility[row] > 0.0 { 0.5 * mass * precise(v, v) } else { 0.0 },
                    potential: -mass * precise(self.loads.gravity, x),
                    top_speed_squared: v.norm_squared(),
                    reach_squared: x.norm_squared(),
                }
            };
            rows.map(particle).fold(Kinematics::default(), Add::add)
        })
    }
}

/// Starts `rows` with what acts on each particle alone, then adds the elements that end there.
#[inline(always)]
fn assemble_rows<S: Simd>(
    simd: S,
    elements: &Elements,
    loads: &Loads,
    rows: Range<usize>,
    motion: Motion,
    out: &mut Assembly,
) -> f64 {
    let out = &mut out.reborrow();
    if let Some(weights) = out.weights {
        let slots = out.row_offsets[rows.start]..out.row_offsets[rows.end];
        let blocks = &mut out.window.blocks[slots.start - out.window.first_slot..];
        for (block, [stiffness, damping]) in blocks.iter_mut().zip(&elements.constant_jacobian[slots]) {
            *block = Block::identity(weights.position * stiffness + weights.velocity * damping);
        }
    }
    for row in rows.clone() {
        let (node, mass) = (row as u32, elements.masses[row]);
        *out.force(node) = loads.gravity * mass;
        if loads.airflow.is_present {
            *out.force(node) += loads.airflow.force(row, motion.v[row]);
        }
        if let Some(weights) = out.weights {
            *out.diagonal(node) += Block::identity(weights.mass * mass);
            if loads.airflow.is_present {
                *out.diagonal(node) += loads.airflow.drag[row] * weights.velocity;
            }
        }
    }
    elements.assemble(simd, &rows, motion, out)
}
