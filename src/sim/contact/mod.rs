//! Colliders, friction and self-collision.
//!
//! A step calls [`Contacts::meet`] once. Each of its substeps then goes through these stages:
//!
//! 1. [`Contacts::begin`] poses the [`shapes`], and finds cloth that starts inside one or crossed.
//! 2. [`Contacts::detect`] sweeps to where the cloth is going: the [`broad_phase`], then the [`narrow_phase`].
//! 3. The [`response`] is springs in an implicit solve, or impulses after an explicit step. After each solve,
//!    [`Contacts::update`] detects again, and says how well the contacts fit.
//! 4. Either [`Contacts::rewind`] goes back for a shorter substep, or [`recovery`] mends what would still pass through.
//! 5. [`Contacts::finish`] keeps the forces for the next substep.
//!
//! Last, [`Contacts::is_violated`] says whether the step ends inside a solid or crossed.

mod broad_phase;
mod damage;
mod narrow_phase;
mod recovery;
mod response;
mod shapes;
mod tolerances;

use super::layout::{Piece, row_count};
use super::linear::Vec3a;
use super::surroundings::Surroundings;
use super::system::System;
use super::threads;
use broad_phase::candidates::Candidates;
use narrow_phase::closest::SweepResult;
use narrow_phase::detect::Detector;
use narrow_phase::findings::{Earlier, Findings};
use narrow_phase::ghosts::drop_ghosts;
pub use narrow_phase::sphere_limits::{Side, SphereLimit};
use recovery::graze::Grazes;
use recovery::penetration::Penetration;
use recovery::suspects::Suspects;
use recovery::tangle::Tangle;
use recovery::{impact_zones, penetration, pinch};
use response::bodies::{self, End, Load, Press};
use response::constraint::Contact;
pub use response::fit::ContactFit;
use response::springs;
use shapes::body::Body;
pub use shapes::mesh::ColliderMesh;
pub use shapes::obstacle::{ColliderShape, Obstacle, Pose};
use shapes::surface::CollisionSurface;
use tolerances::{COARSE_MESH_GAP, LEAST_GAP};

/// All that an island knows of what it touches.
#[derive(Clone, Default)]
pub struct Contacts {
    /// Built when first needed.
    surface: Option<CollisionSurface>,
    sets: Vec<ContactSet>,
    /// The positions at the start of the substep, and its length.
    start: Vec<Vec3a>,
    h: f32,
    /// The substep's start and end as shares of the whole step.
    span: [f32; 2],
    /// By [`Side`], in the order of their rows.
    sphere_limits: [Vec<SphereLimit>; 2],
    /// By row: whether two obstacles leave it no room. Empty if none is.
    squeezed: Vec<bool>,
    tangle: Tangle,
    /// By row; empty if all are in layer 0.
    layers: Vec<i32>,
    /// The rows that stitches are drawing together.
    pub stitches: Vec<[u32; 2]>,
    findings: Findings,
    /// Working memory of [`drop_ghosts`].
    pushes: Vec<Vec3a>,
    springs: springs::Scratch,
    supports: Vec<Option<pinch::Support>>,
    /// By row; empty if none is.
    snagged: Vec<bool>,
    /// Working memory of [`Self::clamp_max_distance`], by row.
    is_touched: Vec<bool>,
    zones: impact_zones::Zones,
    impulses: Vec<(f32, Vec3a)>,
    /// Whether the method can make a free body give way to cloth that it presses against something else.
    pub moves_bodies: bool,
    /// Of the contacts last found, in their order.
    ends: Vec<End>,
    /// By row; empty if no free body touches the cloth.
    presses: Vec<Option<Press>>,
}

/// Something that the cloth can touch.
#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Itself,
    /// By its id.
    Obstacle(u64),
    Limits(Side),
}

#[derive(Clone, Default)]
struct ContactSet {
    role: Role,
    obstacle: Option<Obstacle>,
    body: Option<Body>,
    penetration: Penetration,
    grazes: Grazes,
    candidates: Candidates,
    contacts: Vec<Contact>,
    earlier: Earlier,
    /// Those that the substep started with.
    kept: Vec<Contact>,
    /// Whether a pin has gone into it, and the cloth has not yet come clear.
    is_pierced: bool,
    /// Whether edges and triangles can touch it where the cloth's vertices do not.
    has_features: bool,
    /// Whether `candidates` were found for this very `body`.
    is_searched: bool,
    suspects: Suspects,
    /// What the cloth exerts on it in this substep, and has given it in the earlier ones of the step.
    load: Load,
    impulse: Load,
}

impl Contacts {
    /// Takes in what there is to touch during a step. Obstacles that it knew keep their contacts.
    ///
    /// The cloth's positions are measured from `origin`.
    pub fn meet(
        &mut self,
        surroundings: &Surroundings,
        origin: Vec3a,
        pieces: &[Piece],
        rows: &[u32],
        system: &System,
    ) {
        let origin = nalgebra::Vector3::from(origin);
        for (own, given) in self.sphere_limits.iter_mut().zip(&surroundings.sphere_limits) {
            own.clear();
            let by_row = given.iter().map(|sphere| SphereLimit {
                particle: rows[sphere.particle] as usize,
                from: sphere.from - origin,
                to: sphere.to - origin,
                ..*sphere
            });
            own.extend(by_row.filter(|sphere| sphere.particle < system.mobility.len()));
            own.sort_unstable_by_key(|sphere| sphere.particle);
            own.dedup_by_key(|sphere| sphere.particle);
        }
        let itself = surroundings.self_collision.then_some((Role::Itself, None));
        let obstacles = surroundings.obstacles.iter().map(|obstacle| (Role::Obstacle(obstacle.id), Some(obstacle)));
        // Sphere limits come last, so that they give way where a collider leaves no room.
        let sides = Side::BOTH.into_iter().filter(|&side| !surroundings.sphere_limits[side as usize].is_empty());
        let mut count = 0;
        for (role, obstacle) in itself.into_iter().chain(obstacles).chain(sides.map(|side| (Role::Limits(side), None)))
        {
            let place = self.sets[count..].iter().position(|set| set.role == role).unwrap_or_else(|| {
                self.sets.push(ContactSet { role, ..ContactSet::default() });
                self.surface.iter_mut().for_each(CollisionSurface::forget);
                self.sets.len() - 1 - count
            });
            self.sets.swap(count, count + place);
            self.sets[count].obstacle = obstacle.map(|obstacle| obstacle.seen_from(origin));
            self.sets[count].impulse = Load::default();
            count += 1;
        }
        self.sets.truncate(count);
        self.ends.clear();
        if !surroundings.self_collision {
            self.tangle = Tangle::default();
        }
        if count > 0 && self.surface.is_none() {
            self.surface = Some(CollisionSurface::new(pieces, &system.elements.faces, &self.stitches));
        }
        if let Some(surface) = &self.surface {
            let obstacles = self.sets.iter_mut().filter_map(|set| set.obstacle.as_mut());
            obstacles.for_each(|obstacle| obstacle.coarsen(surface.mean_edge, COARSE_MESH_GAP * surface.thinnest));
        }
    }

    /// Must follow any change of the pieces' fabrics.
    pub fn set_fabrics(&mut self, pieces: &[Piece]) {
        self.surface.iter_mut().for_each(|surface| surface.set_fabrics(pieces));
    }

    /// Must follow any change of the pieces' layers.
    pub fn set_layers(&mut self, pieces: &[Piece]) {
        self.layers.resize(row_count(pieces), 0);
        pieces.iter().for_each(|piece| piece.placed().for_each(|(_, row)| self.layers[row] = piece.layer));
    }

    /// Whether there is anything to touch. If not, nothing below need be called.
    pub fn is_on(&self) -> bool {
        !self.sets.is_empty()
    }

    /// Whether cloth at `x` has exploded so far that a search would pair nearly every triangle with every other.
    pub fn has_burst(&self, x: &[Vec3a]) -> bool {
        self.sets.iter().any(|set| set.has_features) && self.surface.as_ref().is_some_and(|it| it.has_burst(x))
    }

    /// Forgets all earlier steps.
    pub fn restart(&mut self) {
        self.tangle = Tangle::default();
        self.surface.iter_mut().for_each(CollisionSurface::forget);
        for set in &mut self.sets {
            set.contacts.clear();
            (set.suspects, set.grazes) = Default::default();
        }
    }

    /// Starts a substep of length `h` from `x`. `span` is its start and end as shares of the whole step.
    ///
    /// `max_ratio` is that of the most stretched spring. Returns whether obstacles must let go of some cloth.
    pub fn begin(&mut self, system: &System, x: &[Vec3a], h: f32, span: [f32; 2], max_ratio: f32) -> bool {
        let Some(surface) = &self.surface else { return false };
        x.clone_into(&mut self.start);
        (self.h, self.span) = (h, span);
        let mut longest_edge = None;
        for set in &mut self.sets {
            set.kept.clone_from(&set.contacts);
            set.is_pierced &= !set.contacts.is_empty();
            let Some(obstacle) = &set.obstacle else {
                set.has_features = set.role == Role::Itself;
                continue;
            };
            let body = bodies::pose(obstacle, span, &system.bodies);
            // A triangle whose corners are on a sphere dips into it by up to a sixth of edge²/radius.
            let [radius, _] = body.radii();
            let can_sag = |edge: f32| {
                edge > radius || edge * edge > 5.0 * radius * (1.0 - LEAST_GAP) * body.gap(surface.thinnest)
            };
            set.has_features = body.shape != ColliderShape::Plane
                && (radius == 0.0 || can_sag(*longest_edge.get_or_insert_with(|| surface.longest_edge(x))));
            set.is_searched &= set.has_features && set.body.as_ref() == Some(&body);
            if !(set.has_features && set.body.as_ref().is_some_and(|earlier| body.follows(earlier))) {
                set.suspects.add_all();
            }

            set.grazes.begin(&body);
            set.penetration.remember_ways(&set.contacts, set.body.as_ref(), x.len());
            if set.has_features {
                let pins = system.pinned.iter().map(|&row| row as usize);
                pins.filter(|&row| penetration::contains(&body, x[row])).for_each(|row| set.suspects.add_row(row));
                if !set.suspects.is_empty() {
                    set.grazes.excuse(&mut set.suspects, x);
                    set.penetration.survey(surface, &body, x, &set.suspects);
                    set.suspects.clear();
                    set.penetration.rows().for_each(|row| set.suspects.add_row(row));
                }
            } else {
                set.candidates.clear();
                set.penetration.clear();
            }
            set.body = Some(body);
        }
        if span[0] == 0.0 {
            self.plan_untangling(x);
        }
        self.find_snags(max_ratio) || self.sets.iter().any(|set| !set.grazes.is_empty())
    }

    fn plan_untangling(&mut self, x: &[Vec3a]) {
        // A step that ended crossed has found the crossings already.
        if self.tangle.crossing_count() == 0 {
            self.find_crossings(x);
        }
        let Self { surface: Some(surface), sets, tangle, layers, .. } = self else { return };
        let outward = |point: Vec3a| {
            let offsets = sets.iter().filter_map(|set| set.body.as_ref()?.nearest(point));
            offsets.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3a::ZERO, |(_, direction)| direction)
        };
        tangle.plan(surface, x, layers, outward);
    }

    /// Searches cloth at `x` for crossings, unless it is known to have none.
    pub fn find_crossings(&mut self, x: &[Vec3a]) {
        let itself = self.sets.first_mut().filter(|set| set.role == Role::Itself && !set.suspects.is_empty());
        if let (Some(surface), Some(itself)) = (&self.surface, itself) {
            self.tangle = Tangle::find(surface, x);
            if self.tangle.crossing_count() == 0 {
                itself.suspects.clear();
            }
        }
    }

    /// How many times an edge goes through a triangle, as last found.
    pub fn crossing_count(&self) -> u32 {
        self.tangle.crossing_count() as u32
    }

    /// Goes back to the start of the substep, so that a shorter one can begin there.
    pub fn rewind(&mut self) {
        for set in &mut self.sets {
            set.contacts.clone_from(&set.kept);
            set.body.iter_mut().for_each(Body::rewind);
            set.is_searched &= set.obstacle.as_ref().is_none_or(|obstacle| !obstacle.is_moving());
        }
    }

    /// Finds the contacts on the way from the substep's start to `end`.
    pub fn detect(&mut self, system: &System, end: &[Vec3a]) {
        self.search(system, end, false);
    }

    /// Returns the greatest force of a contact with an obstacle that was not found again, N.
    fn search(&mut self, system: &System, end: &[Vec3a], keeps_pushing: bool) -> f32 {
        let Self { surface: Some(surface), sets, start, h, span, sphere_limits, tangle, findings, pushes, .. } = self
        else {
            return 0.0;
        };
        // Every box would meet every other. The step is about to be reported as diverged.
        if !end.iter().zip(&*start).all(|(&end, &start)| (end - start).norm_squared() < 1e12) {
            sets.iter_mut().for_each(|set| set.contacts.clear());
            self.ends.clear();
            return 0.0;
        }
        let (mut lost_force, level) = (0.0f32, system.matrix.level);
        if sets.iter().any(|set| set.has_features) {
            surface.refit(level, start, end, sets[0].role == Role::Itself);
        }
        for set in sets {
            let ContactSet { role, body, penetration, grazes, candidates, contacts, earlier, .. } = set;
            earlier.take(contacts);
            grazes.begin_search();
            let (masses, mobility) = (&system.elements.masses[..], &system.mobility[..]);
            match body {
                Some(body) if set.has_features => {
                    candidates.search_body(level, surface, body, !std::mem::replace(&mut set.is_searched, true));
                }
                None if *role == Role::Itself => candidates.search_cloth(level, surface),
                _ => {}
            }
            let detector = Detector { level, surface, start, end, masses, mobility, h: *h, earlier };
            findings.search(earlier, 2 * (candidates.count() + end.len()), &|share, found| match (&*body, *role) {
                (Some(body), _) => detector.against((body, penetration, grazes), candidates, share, found),
                (_, Role::Limits(side)) => {
                    let limits = &sphere_limits[side as usize];
                    detector.against_limits(&limits[threads::part_of(limits.len(), share)], side, *span, found);
                }
                _ => detector.within_cloth(candidates, tangle, share, found),
            });
            if let Some(body) = body {
                lost_force = lost_force.max(findings.lost_force(earlier));
                if body.mesh().is_some() {
                    findings.follow_slides(earlier, end.len());
                }
            }
            findings.list(earlier, keeps_pushing, contacts);
            drop_ghosts(contacts, end.len(), pushes);
            findings.blocked_rows().for_each(|row| set.suspects.add_row(row));
            if let Some(body) = body {
                set.is_pierced |= findings.blocked_rows().next().is_some();
                if body.is_deformable() && !penetration.is_clear() {
                    penetration::leave_covered(contacts);
                }
                grazes.let_through(body, contacts, start);
            }
        }
        self.release_snags();
        self.relieve_pinches(end);
        self.find_ends(&system.bodies, end);
        lost_force
    }

    fn all(&self) -> impl Iterator<Item = &Contact> {
        self.sets.iter().flat_map(|set| &set.contacts)
    }

    /// Whether the latest detection found anything about to pass through.
    pub fn has_hits(&self) -> bool {
        self.all().any(|contact| contact.sweep == SweepResult::Hit)
    }

    /// Whether a grazing limb slides further than the cloth's mean edge, so that no straight path dives under it.
    pub fn has_long_graze(&self) -> bool {
        self.surface.as_ref().is_some_and(|surface| self.sets.iter().any(|set| set.grazes.travel() > surface.mean_edge))
    }

    /// Whether cloth that ends a step at `x` is partly inside a solid, or passes through itself. Always, in a graze.
    pub fn is_violated(&mut self, system: &System, x: &[Vec3a]) -> bool {
        self.find_crossings(x);
        let mut is_violated = self.crossing_count() > 0;
        let Self { surface: Some(surface), sets, .. } = self else { return false };
        for set in sets {
            if !set.grazes.is_empty() {
                is_violated = true;
            } else if let Some(body) = set.body.as_ref().map(Body::at_end) {
                // A pin may be put inside on purpose, and its threads must then be there too.
                let is_buried_pin = |row: usize| system.mobility[row] == 0.0 && penetration::contains(&body, x[row]);
                let is_fault = |nodes: &[u32]| !nodes.iter().any(|&node| is_buried_pin(node as usize));
                let mut buried = set.contacts.iter().filter(|contact| contact.sweep == SweepResult::Buried);
                buried.clone().for_each(|contact| set.suspects.add(contact));
                is_violated |= buried.any(|contact| is_fault(&contact.nodes[..contact.count.into()]));
                if set.has_features && !set.suspects.is_empty() && !is_violated {
                    set.penetration.survey(surface, &body, x, &set.suspects);
                    is_violated = set.penetration.sunk.iter().any(|sunk| is_fault(&sunk.nodes[..sunk.count]));
                }
            }
        }
        is_violated
    }

    /// How many contacts are pushing.
    pub fn count(&self) -> u32 {
        self.all().filter(|contact| contact.force > 0.0).count() as u32
    }

    /// For each of them, the point of the cloth at `x` that it pushes, and the direction.
    pub fn points(&self, x: &[Vec3a]) -> impl Iterator<Item = (Vec3a, Vec3a)> {
        self.all().filter(|contact| contact.force > 0.0).map(|contact| {
            (contact.terms().fold(Vec3a::ZERO, |sum, (row, weight)| sum + x[row] * weight.max(0.0)), contact.normal)
        })
    }
}

/// The contacts of `sets`, in a fixed order.
fn all_mut(sets: &mut [ContactSet]) -> impl Iterator<Item = &mut Contact> {
    sets.iter_mut().flat_map(|set| &mut set.contacts)
}
