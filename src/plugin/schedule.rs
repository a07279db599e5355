//! The plugin itself: which system runs when.

use bevy::asset::AssetEventSystems;
use bevy::ecs::intern::Interned;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use super::clock::{self, Tick};
use super::coupling::{FreeBodies, systems as coupled};
use super::island::{grouping, neighbours, step};
use super::lod::{assessment, budget, pacing, visibility};
use super::mesh::building::{self, Attempt};
use super::mesh::{cloning, drawing};
use super::wearer::{Rig, Skeleton, frozen, limits, motion, pose, rigging};
use super::*;

/// Steps every [`Cloth`], and updates its meshes in `PostUpdate`. It never changes the app's clocks.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// // The default is `FixedPostUpdate`.
/// App::new().add_plugins(ClothPlugin::new(FixedUpdate));
/// ```
pub struct ClothPlugin {
    schedule: Interned<dyn ScheduleLabel>,
}

impl ClothPlugin {
    /// Steps in `schedule`, by the time that passes in it.
    ///
    /// In one that runs once a frame, steps are as uneven as frames unless [`ClothSolver::rate`] is set.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for ClothPlugin {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

/// The plugin's systems, to order your own against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClothSystems {
    /// In the plugin's schedule: builds new cloths, and reads pins, grabs, forces, colliders and wind.
    Prepare,
    /// In the plugin's schedule: advances [`Positions`] and [`Velocities`], writes [`ClothReport`] and [`ClothLoad`], and
    /// tears and cuts.
    Step,
    /// In `PostUpdate`, after transforms are propagated: writes the meshes. A cloth that is new is built first.
    Draw,
}

/// A schedule of its own, since it also runs before drawing when a cloth has to start.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Preparation;

impl Plugin for ClothPlugin {
    fn build(&self, app: &mut App) {
        register_types(app);
        app.init_resource::<ClothGravity>()
            .init_resource::<Wind>()
            .init_resource::<DefaultClothSolver>()
            .init_resource::<neighbours::NeedsRegrouping>()
            .init_resource::<Tick>()
            .init_resource::<poses::Tracks>()
            .init_resource::<solids::Solids>()
            .init_resource::<solids::EarlierMeshes>()
            .init_resource::<super::blade::EarlierBlades>()
            .init_resource::<FreeBodies>()
            .add_message::<ClothDiverged>()
            .add_message::<ClothCut>()
            .add_message::<ClothTorn>()
            .add_observer(building::unbuild)
            .add_observer(building::give_meshes_back)
            .add_observer(grouping::notice_removal)
            .add_observer(grouping::notice_disabling)
            .add_observer(grouping::notice_enabling)
            .add_observer(seam::notice_removal)
            .add_observer(pin::notice_enabling)
            .add_observer(motion::notice_enabling)
            .add_observer(cloning::give_clone_the_original)
            .add_observer(origin::follow)
            .add_schedule(preparation());

        let steps = (
            step::step_lone_cloths,
            step::step_islands,
            coupled::settle_bodies,
            coupled::write_loads,
            step::announce_divergence,
            seam::report,
            tearing::tear_and_cut,
            saved::note_placements,
        );
        let sets = (ClothSystems::Prepare, ClothSystems::Step).chain();
        app.configure_sets(self.schedule, sets.after(TransformSystems::Propagate).before(ClothSystems::Draw))
            .add_systems(
                self.schedule,
                (prepare.in_set(ClothSystems::Prepare), steps.chain().in_set(ClothSystems::Step)),
            )
            .configure_sets(PostUpdate, ClothSystems::Draw.after(TransformSystems::Propagate).before(AssetEventSystems))
            .add_systems(
                PostUpdate,
                (origin::notice, start_now.run_if(any_must_start), drawing::fit_submeshes, drawing::draw)
                    .chain()
                    .in_set(ClothSystems::Draw),
            )
            .add_systems(FixedFirst, clock::enter_fixed_loop.before(ClothSystems::Prepare))
            .add_systems(FixedPreUpdate, (origin::notice, poses::measure_drift).chain().before(ClothSystems::Prepare))
            .add_systems(FixedLast, (clock::leave_fixed_loop, poses::take_baselines).after(ClothSystems::Step))
            .add_systems(Last, (clock::end_frame, forces::forget_in_pause, visibility::notice));
        #[cfg(feature = "avian")]
        app.configure_sets(self.schedule, ClothSystems::Prepare.after(avian3d::prelude::PhysicsSystems::Writeback));
        #[cfg(feature = "avian")]
        avian::bodies::add_systems(app, self.schedule);
    }
}

fn preparation() -> Schedule {
    let build = (
        origin::notice,
        poses::forget_unused,
        building::notice_changes,
        building::build_bodies,
        character::build,
        grouping::accept_edits,
        seam::notice_edits,
        neighbours::find,
        grouping::regroup,
        seam::gather,
        pressure::gather,
    );
    let hold = (
        pose::accept,
        pin::anchor,
        limits::accept,
        drawing::hide_paint,
        rigging::assemble,
        rigging::aim,
        motion::start,
        motion::follow,
    );
    let detail = (assessment::assess, budget::spend, pacing::set_paces, pacing::stagger, frozen::follow);
    let gather = (rigging::gather, limits::gather, grab::gather, forces::gather, solids::list, fan::gather);
    let mut schedule = Schedule::new(Preparation);
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.add_systems(
        (
            build.chain(),
            hold.chain(),
            grouping::gather_settings,
            detail.chain(),
            gather.chain(),
            character::list,
            solids::sweep_deformations,
            solids::gather,
            coupled::find_owners,
            solids::warn_of_cloth_inside,
            step::settle,
            step::take_starting_poses,
            saved::note_placements,
        )
            .chain(),
    );
    #[cfg(feature = "avian")]
    schedule.add_systems((avian::list, avian::bodies::list).after(solids::list).before(character::list));
    schedule
}

fn prepare(world: &mut World) {
    Tick::begin(world);
    world.run_schedule(Preparation);
}

type MustStart = Or<((With<Cloth>, Without<ClothBody>, Without<Attempt>), (With<ResetCloth>, With<Skeleton>))>;

fn any_must_start(cloths: Query<(), MustStart>) -> bool {
    !cloths.is_empty()
}

/// A frame may hold no tick, and must not show a cloth before it has settled.
fn start_now(world: &mut World) {
    Tick::begin_still(world);
    world.run_schedule(Preparation);
}

/// Whatever has moved since the last tick was put there: it has no speed, and sweeps through nothing.
pub fn skip_sweeps(world: &mut World) {
    world.insert_resource(poses::Tracks::default());
    world.insert_resource(solids::EarlierMeshes::default());
    world.insert_resource(super::blade::EarlierBlades::default());
    let mut rigs = SystemState::<(Query<&mut Rig>, TransformHelper)>::new(world);
    if let Ok((mut rigs, transforms)) = rigs.get_mut(world) {
        rigs.iter_mut().for_each(|mut rig| rig.skip_to(|entity| poses::present(&transforms, entity)));
    }
    for mut simulation in world.query::<&mut Simulation>().iter_mut(world) {
        simulation.inputs.colliders_have_jumped = true;
    }
}

/// Between two ticks, takes all to have been put where it now is. The next tick sweeps from there.
pub fn restart_sweeps(world: &mut World) {
    skip_sweeps(world);
    start_now(world);
}

/// Games need not have automatic registration turned on.
fn register_types(app: &mut App) {
    app.register_type::<(Cloth, Positions, Velocities, ClothReport, ClothForces, ClothProxy, ClothGroup)>()
        .register_type::<(ClothShape, Pin, Grab, ClothCollider, ClothBlade, ClothLayers, ClothLoad)>()
        .register_type::<(ClothWearer, ClothPose, ClothPull, MaxDistance, Backstop, ClothMotion, TeleportCloth, ResetCloth)>()
        .register_type::<(ClothLod, ClothDetail, ClothViewer, ClothBudget, ClothPlacement)>()
        .register_type::<(ClothSeam, ClothSeamGap, ClothPressure)>()
        .register_type::<(Wind, ClothWind, ClothFan, ClothGravity, ClothSolver, DefaultClothSolver)>();
}
