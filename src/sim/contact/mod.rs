//! Colliders, friction and self-collision.
//!
//! A substep calls [`Contacts::begin`], then [`Contacts::detect`] whenever its end positions have
//! changed. Implicit methods put the contacts in their solve ([`response`]) and explicit ones apply
//! impulses ([`impulses`]); last, the safety net ([`net`]) mends whatever would still pass through.

mod body;
mod bounds;
mod boxes;
mod burial;
mod candidates;
mod clearance;
mod closest;
mod constraint;
mod crossings;
mod detect;
mod features;
mod fences;
mod fit;
mod impulses;
mod mesh;
mod net;
mod obstacle;
mod pinch;
mod response;
mod sides;
mod skin;
mod solid;
mod tree;

use super::layout::Piece;
use super::linear::Vec3a;
use super::surroundings::Surroundings;
use super::system::System;
use body::Body;
use burial::Burial;
use candidates::Candidates;
use closest::Meeting;
use constraint::Contact;
use detect::{Detector, SAG_GAP};
pub use fences::{Fence, Side};
pub use fit::ContactFit;
pub use mesh::ColliderMesh;
pub use obstacle::{ColliderShape, Obstacle, Pose};
use skin::Skin;

/// All that an island knows of what it touches.
#[derive(Default)]
pub struct Contacts {
    /// Built when first needed.
    skin: Option<Skin>,
    partners: Vec<Partner>,
    /// The positions at the start of the substep, and its length.
    start: Vec<Vec3a>,
    h: f32,
    /// The substep's start and end as shares of the whole step.
    span: [f32; 2],
    /// By [`Side`], in the order of their rows.
    fences: [Vec<Fence>; 2],
    /// By row: whether two obstacles leave it no room. Empty if none is.
    squeezed: Vec<bool>,
    spare: Vec<Contact>,
    springs: response::Scratch,
    supports: Vec<Option<pinch::Support>>,
    /// By row; empty if none is.
    snagged: Vec<bool>,
    /// Working memory of [`Self::clamp_max_distance`], by row.
    is_touched: Vec<bool>,
    zones: net::Zones,
    impulses: Vec<(f32, Vec3a)>,
}

/// Something that the cloth can touch.
#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Itself,
    /// By its id.
    Obstacle(u64),
    Fences(Side),
}

#[derive(Default)]
struct Partner {
    role: Role,
    obstacle: Option<Obstacle>,
    body: Option<Body>,
    burial: Burial,
    candidates: Candidates,
    contacts: Vec<Contact>,
    /// Those that the substep started with.
    kept: Vec<Contact>,
    /// Whether a pin has gone into it, and the cloth has not yet come clear.
    is_pierced: bool,
    /// Whether edges and triangles can touch it where the cloth's vertices do not.
    has_features: bool,
    /// Whether `candidates` were found for this very `body`.
    is_searched: bool,
    /// Whether the cloth is known not to be inside it; or, for itself, not to be crossed.
    is_outside: bool,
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
        for (own, given) in self.fences.iter_mut().zip(&surroundings.fences) {
            own.clear();
            let by_row = given.iter().map(|fence| Fence {
                particle: rows[fence.particle] as usize,
                from: fence.from - origin,
                to: fence.to - origin,
                ..*fence
            });
            own.extend(by_row.filter(|fence| fence.particle < system.mobility.len()));
            own.sort_unstable_by_key(|fence| fence.particle);
        }
        let itself = surroundings.self_collision.then_some((Role::Itself, None));
        let obstacles = surroundings.obstacles.iter().map(|obstacle| (Role::Obstacle(obstacle.id), Some(obstacle)));
        // Fences come last, so that they give way where a collider leaves no room.
        let sides = Side::BOTH.into_iter().filter(|&side| !surroundings.fences[side as usize].is_empty());
        let mut count = 0;
        for (role, obstacle) in itself.into_iter().chain(obstacles).chain(sides.map(|side| (Role::Fences(side), None)))
        {
            let place = self.partners[count..].iter().position(|partner| partner.role == role).unwrap_or_else(|| {
                self.partners.push(Partner { role, ..Partner::default() });
                self.skin.iter_mut().for_each(Skin::forget);
                self.partners.len() - 1 - count
            });
            self.partners.swap(count, count + place);
            self.partners[count].obstacle = obstacle.map(|obstacle| obstacle.seen_from(origin));
            count += 1;
        }
        self.partners.truncate(count);
        if count > 0 && self.skin.is_none() {
            self.skin = Some(Skin::new(pieces, &system.elements.faces));
        }
    }

    /// Must follow any change of the pieces' fabrics.
    pub fn set_fabrics(&mut self, pieces: &[Piece]) {
        self.skin.iter_mut().for_each(|skin| skin.set_fabrics(pieces));
    }

    /// Whether there is anything to touch. If not, nothing below need be called.
    pub fn is_on(&self) -> bool {
        !self.partners.is_empty()
    }

    /// Forgets all earlier steps.
    pub fn restart(&mut self) {
        self.skin.iter_mut().for_each(Skin::forget);
        for partner in &mut self.partners {
            partner.contacts.clear();
            partner.is_outside = false;
        }
    }

    /// Starts a substep of length `h` from `x`. `span` is its start and end as shares of the whole step.
    ///
    /// `max_ratio` is that of the most stretched spring. Returns whether obstacles must let go of some cloth.
    pub fn begin(&mut self, system: &System, x: &[Vec3a], h: f32, span: [f32; 2], max_ratio: f32) -> bool {
        let Some(skin) = &self.skin else { return false };
        x.clone_into(&mut self.start);
        (self.h, self.span) = (h, span);
        let mut longest_edge = None;
        for partner in &mut self.partners {
            partner.kept.clone_from(&partner.contacts);
            partner.is_pierced &= !partner.contacts.is_empty();
            let Some(obstacle) = &partner.obstacle else {
                partner.has_features = partner.role == Role::Itself;
                continue;
            };
            let body = Body::new(obstacle, span);
            // A triangle whose corners are on a sphere dips into it by up to a sixth of edge²/radius.
            let radius = body.radius()[0].min(body.radius()[1]);
            let can_sag = |edge: f32| edge > radius || edge * edge > 5.0 * radius * (1.0 - SAG_GAP) * skin.thinnest;
            partner.has_features = body.shape != ColliderShape::Plane
                && (radius == 0.0 || can_sag(*longest_edge.get_or_insert_with(|| skin.longest_edge(x))));
            partner.is_searched &= partner.has_features && partner.body.as_ref() == Some(&body);
            partner.is_outside &= partner.body.as_ref().is_some_and(|earlier| body.follows(earlier));

            partner.burial.remember_ways(&partner.contacts, partner.body.as_ref(), x.len());
            let has_buried_pin = || system.pinned.iter().any(|&row| burial::contains(&body, x[row as usize]));
            if !partner.has_features {
                partner.candidates.clear();
                partner.burial.clear();
                partner.is_outside = false;
            } else if !partner.is_outside || has_buried_pin() {
                partner.burial.survey(skin, &body, x);
                partner.is_outside = partner.burial.is_clear();
            }
            partner.body = Some(body);
        }
        self.find_snags(max_ratio)
    }

    /// Goes back to the start of the substep, so that a shorter one can begin there.
    pub fn rewind(&mut self) {
        for partner in &mut self.partners {
            partner.contacts.clone_from(&partner.kept);
            partner.body.iter_mut().for_each(Body::rewind);
            partner.is_searched &= partner.obstacle.as_ref().is_none_or(|obstacle| !obstacle.is_moving());
        }
    }

    /// Finds the contacts on the way from the substep's start to `end`.
    pub fn detect(&mut self, system: &System, end: &[Vec3a]) {
        self.search(system, end, false);
    }

    /// Returns the greatest force of a contact with an obstacle that was not found again, N.
    fn search(&mut self, system: &System, end: &[Vec3a], keeps_pushing: bool) -> f32 {
        let Self { skin: Some(skin), partners, start, h, span, fences, spare, .. } = self else { return 0.0 };
        // Every box would meet every other. The step is about to be reported as diverged.
        if !end.iter().zip(&*start).all(|(&end, &start)| (end - start).norm_squared() < 1e12) {
            partners.iter_mut().for_each(|partner| partner.contacts.clear());
            return 0.0;
        }
        let mut lost_force = 0.0f32;
        if partners.iter().any(|partner| partner.has_features) {
            skin.refit(start, end, partners[0].role == Role::Itself);
        }
        for Partner {
            role,
            body,
            burial,
            candidates,
            contacts,
            has_features,
            is_searched,
            is_pierced,
            is_outside,
            ..
        } in partners
        {
            spare.clone_from(contacts);
            contacts.clear();
            let (masses, mobility) = (&system.elements.masses[..], &system.mobility[..]);
            let mut detector = Detector {
                skin,
                start,
                end,
                masses,
                mobility,
                h: *h,
                earlier: spare,
                keeps_pushing,
                found: contacts,
                has_blocked_pin: false,
                lost_force: 0.0,
            };
            if let Some(body) = body {
                if *has_features {
                    candidates.search_body(skin, body, !std::mem::replace(is_searched, true));
                }
                detector.against(body, burial, candidates);
                (*is_pierced, lost_force) =
                    (*is_pierced || detector.has_blocked_pin, lost_force.max(detector.lost_force));
            } else if let Role::Fences(side) = *role {
                detector.against_fences(&fences[side as usize], side, *span);
            } else {
                candidates.search_cloth(skin);
                detector.within_cloth(candidates);
            }
            *is_outside &= !detector.has_blocked_pin;
        }
        self.release_snags();
        self.relieve_pinches(end);
        lost_force
    }

    fn all(&self) -> impl Iterator<Item = &Contact> {
        self.partners.iter().flat_map(|partner| &partner.contacts)
    }

    /// Whether the latest detection found anything about to pass through.
    pub fn has_hits(&self) -> bool {
        self.all().any(|contact| contact.meeting == Meeting::Hit)
    }

    /// Whether cloth that ends a step at `x` is partly inside a solid, or passes through itself.
    pub fn is_violated(&mut self, system: &System, x: &[Vec3a]) -> bool {
        let Self { skin: Some(skin), partners, .. } = self else { return false };
        let mut is_violated = false;
        for partner in partners {
            if let Some(body) = partner.body.as_ref().map(Body::at_end) {
                // A pin may be put inside on purpose, and its threads must then be there too.
                let is_buried_pin = |row: usize| system.mobility[row] == 0.0 && burial::contains(&body, x[row]);
                let is_fault = |nodes: &[u32]| !nodes.iter().any(|&node| is_buried_pin(node as usize));
                let mut buried = partner.contacts.iter().filter(|contact| contact.meeting == Meeting::Buried);
                partner.is_outside &= buried.clone().next().is_none();
                is_violated |= buried.any(|contact| is_fault(&contact.nodes[..contact.count.into()]));
                if partner.has_features && !partner.is_outside && !is_violated {
                    partner.burial.survey(skin, &body, x);
                    is_violated = partner.burial.sunk.iter().any(|sunk| is_fault(&sunk.nodes[..sunk.count]));
                }
            } else if partner.role == Role::Itself && !partner.is_outside {
                partner.is_outside = !crossings::is_crossed(&skin.features, x);
                is_violated |= !partner.is_outside;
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

/// The contacts of `partners`, in a fixed order.
fn all_mut(partners: &mut [Partner]) -> impl Iterator<Item = &mut Contact> {
    partners.iter_mut().flat_map(|partner| &mut partner.contacts)
}
