//! What time it is for the cloth, and for the things that it follows.
//!
//! Joints move once a frame, and a fixed tick runs before they have moved in its own frame. Taking
//! the latest pose would make steady motion stop and start, since frames hold differing numbers of
//! ticks. So a frame's ticks play back the motion of the frame before, spread evenly over them.

use bevy::prelude::*;

/// A tick that has more than this many ticks' worth of motion to play back comes after a hitch.
const HITCH_TICKS: f64 = 4.0;

#[derive(Resource, Clone, Default)]
pub struct Tick {
    /// Its length; zero when cloth is only being built.
    pub seconds: f64,
    /// The time of the poses that transforms now hold, s.
    pub stamp: f64,
    /// The times of the poses that the last tick used, and that this one does, s.
    pub pose_times: [f64; 2],
    /// Whether ticks come from the fixed clock, and not once a frame.
    pub is_fixed: bool,
    is_in_fixed_loop: bool,
    /// When the last two frames ended, s.
    frame_ends: [f64; 2],
}

impl Tick {
    /// How far poses are wound back, s.
    pub fn lag(&self) -> f32 {
        (self.stamp - self.pose_times[1]) as f32
    }

    /// How much more than its own length of motion this tick plays back, s. Uneven frames cause it.
    pub fn slip(&self) -> f32 {
        (self.pose_times[1] - self.pose_times[0] - self.seconds) as f32
    }

    pub fn is_after_hitch(&self) -> bool {
        self.pose_times[1] - self.pose_times[0] > HITCH_TICKS * self.seconds
    }

    pub fn last_frame_end(&self) -> f64 {
        self.frame_ends[1]
    }

    /// Goes back to how ticks and frames stood at `saved`. The app's clocks run on, so this gives the seconds since.
    pub fn rewind_to(&mut self, saved: &Self) -> f64 {
        let since = self.last_frame_end() - saved.last_frame_end();
        *self = Self {
            stamp: saved.stamp + since,
            pose_times: saved.pose_times.map(|time| time + since),
            frame_ends: [saved.frame_ends[0] + since, self.last_frame_end()],
            is_in_fixed_loop: self.is_in_fixed_loop,
            ..*saved
        };
        since
    }

    /// Starts the tick that the running schedule is in.
    pub fn begin(world: &mut World) {
        let seconds = world.get_resource::<Time>().map_or(0.0, Time::delta_secs_f64);
        let frame = world.get_resource::<Time<Virtual>>().map_or(0.0, Time::delta_secs_f64);
        let unspent = world.get_resource::<Time<Fixed>>().map_or(0.0, |clock| clock.overstep().as_secs_f64());
        let mut tick = world.resource_mut::<Self>();
        let [earlier, latest] = tick.frame_ends;
        (tick.seconds, tick.stamp) = (seconds, latest);
        if seconds > 0.0 {
            tick.is_fixed = tick.is_in_fixed_loop;
            let share_to_come = if tick.is_fixed && frame > 0.0 { (unspent / frame).min(1.0) } else { 0.0 };
            tick.pose_times = [tick.pose_times[1], latest - share_to_come * (latest - earlier)];
        }
    }

    /// Starts a tick of no length at the end of a frame.
    pub fn begin_still(world: &mut World) {
        let now = world.get_resource::<Time<Virtual>>().map_or(0.0, Time::elapsed_secs_f64);
        let mut tick = world.resource_mut::<Self>();
        (tick.seconds, tick.stamp) = (0.0, now);
    }
}

/// s
pub fn until_next_tick(clock: &Time<Fixed>) -> f64 {
    clock.timestep().as_secs_f64() - clock.overstep().as_secs_f64()
}

pub fn enter_fixed_loop(mut tick: ResMut<Tick>) {
    tick.is_in_fixed_loop = true;
}

pub fn leave_fixed_loop(mut tick: ResMut<Tick>) {
    tick.is_in_fixed_loop = false;
}

pub fn end_frame(mut tick: ResMut<Tick>, clock: Option<Res<Time<Virtual>>>) {
    tick.frame_ends = [tick.frame_ends[1], clock.map_or(0.0, |clock| clock.elapsed_secs_f64())];
}
