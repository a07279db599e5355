//! One finger acts as the mouse with its left button down, and two pan and zoom.
//!
//! egui reads touches by itself, and does not see this mouse. The orbit camera sees only this mouse.

use std::collections::VecDeque;

use bevy::input::InputSystems;
use bevy::input::mouse::MouseMotion;
use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy_egui::EguiPostUpdateSet;
use bevy_panorbit_camera::{PanOrbitCamera, PanOrbitCameraSystemSet};

/// A finger presses once it has moved this far, in points, or rested this long, s. Until then it may be the first of two,
/// which must not pin, cut or throw.
const SLOP: f32 = 8.0;
const PATIENCE: f64 = 0.15;

#[derive(Clone, Copy, Default, PartialEq)]
enum Gesture {
    #[default]
    None,
    Undecided {
        start: Vec2,
        since: f64,
    },
    Pressing,
    /// Lasts until every finger is lifted.
    TwoFingers {
        moves_camera: bool,
    },
}

#[derive(Resource, Default)]
struct Fingers {
    gesture: Gesture,
    /// Each one's id and place, in the order of landing.
    down: Vec<(u64, Vec2)>,
    /// Messages that wait for a later frame.
    waiting: VecDeque<TouchInput>,
    /// Where the finger that acts as the mouse is in this frame.
    pointer: Option<Vec2>,
    /// Where the real mouse is, while the finger stands in for it.
    mouse: Option<Option<Vec2>>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Fingers>()
        .add_systems(PostStartup, |mut orbit: Single<&mut PanOrbitCamera>| orbit.touch_enabled = false)
        .add_systems(PreUpdate, (follow, stand_in_for_mouse).chain().after(InputSystems))
        .add_systems(PostUpdate, put_mouse_back.after(EguiPostUpdateSet::EndPass).after(PanOrbitCameraSystemSet));
}

/// The button goes down or up at most once in a frame, and where the finger then was, however slow the frames are.
fn follow(
    (mut fingers, mut touches, time): (ResMut<Fingers>, MessageReader<TouchInput>, Res<Time<Real>>),
    (mut buttons, mut motions): (ResMut<ButtonInput<MouseButton>>, ResMut<Messages<MouseMotion>>),
    camera: Single<(&Camera, &mut PanOrbitCamera)>,
) {
    let (camera, mut orbit) = camera.into_inner();
    let Fingers { gesture, down, waiting, pointer, .. } = &mut *fingers;
    waiting.extend(touches.read());
    if !waiting.is_empty() {
        // Some browsers report a finger's motion as the mouse's too.
        motions.clear();
    }
    let now = time.elapsed_secs_f64();
    pointer.take_if(|_| *gesture != Gesture::Pressing);

    let mut is_decided = false;
    while let Some(touch) = waiting.pop_front() {
        let finger = down.iter().position(|&(id, _)| id == touch.id);
        match (touch.phase, finger, *gesture) {
            (TouchPhase::Started, _, before) => {
                down.push((touch.id, touch.position));
                let is_in_view =
                    |&(_, place): &(u64, Vec2)| camera.logical_viewport_rect().is_some_and(|view| view.contains(place));
                *gesture = match before {
                    Gesture::None => Gesture::Undecided { start: touch.position, since: now },
                    _ => Gesture::TwoFingers { moves_camera: down.iter().all(is_in_view) },
                };
                if before == Gesture::Pressing {
                    return buttons.release(MouseButton::Left);
                }
            }
            (_, None, _) => {}
            (phase, _, Gesture::Undecided { start, .. })
                if phase == TouchPhase::Ended
                    || phase == TouchPhase::Moved && touch.position.distance(start) > SLOP =>
            {
                waiting.push_front(touch);
                is_decided = true;
                break;
            }
            (TouchPhase::Moved, Some(finger), _) => {
                let before = std::mem::replace(&mut down[finger].1, touch.position);
                match (*gesture, &down[..]) {
                    (Gesture::Pressing, _) => {
                        *pointer = Some(touch.position);
                        motions.write(MouseMotion { delta: touch.position - before });
                    }
                    (Gesture::TwoFingers { moves_camera: true }, [_, _]) => {
                        pan_and_zoom(camera, &mut orbit, down[1 - finger].1, before, touch.position);
                    }
                    _ => {}
                }
            }
            (_, Some(finger), before) => {
                // What is held must reach the finger's last place before it is let go.
                if before == Gesture::Pressing && !motions.is_empty() {
                    return waiting.push_front(touch);
                }
                down.remove(finger);
                if down.is_empty() {
                    *gesture = Gesture::None;
                }
                if before == Gesture::Pressing {
                    return buttons.release(MouseButton::Left);
                }
            }
        }
    }
    if let Gesture::Undecided { start, since } = *gesture
        && (is_decided || now - since > PATIENCE)
    {
        (*gesture, *pointer) = (Gesture::Pressing, Some(start));
        buttons.press(MouseButton::Left);
    }
}

/// One finger has gone `from` `to`, while the `other` stood still. The scene follows their midpoint, and grows with their gap.
fn pan_and_zoom(camera: &Camera, orbit: &mut PanOrbitCamera, other: Vec2, from: Vec2, to: Vec2) {
    let Some(size) = camera.logical_viewport_size() else { return };
    let metres_a_point = 2.0 * orbit.target_radius / (camera.clip_from_view().y_axis.y * size.y);
    let facing = Quat::from_euler(EulerRot::YXZ, orbit.target_yaw, -orbit.target_pitch, 0.0);
    let shift = (to - from) / 2.0 * metres_a_point;
    orbit.target_focus += facing * Vec3::new(-shift.x, shift.y, 0.0);
    orbit.target_radius *= other.distance(from).max(SLOP) / other.distance(to).max(SLOP);
}

fn stand_in_for_mouse(mut fingers: ResMut<Fingers>, mut window: Single<&mut Window>) {
    if let Some(pointer) = fingers.pointer {
        fingers.mouse = Some(window.physical_cursor_position());
        window.set_cursor_position(Some(pointer));
    }
}

/// Or the engine would ask the browser to move the real one.
fn put_mouse_back(mut fingers: ResMut<Fingers>, mut window: Single<&mut Window>) {
    if let Some(mouse) = fingers.mouse.take() {
        window.set_physical_cursor_position(mouse.map(|place| place.as_dvec2()));
    }
}
