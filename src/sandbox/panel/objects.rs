//! The scene's cloths and colliders: adding one, selecting one, and its place, size and mass.

use bevy::prelude::*;
use bevy_egui::egui::{self, Button, DragValue, RichText, Ui};

use super::colliders::Colliders;
use super::mesh::{choose_node, choose_unit, choose_up};
use super::widgets::{Dial, Marked, item, menu, row};
use crate::sandbox::arranging::adding::{self, Primitive};
use crate::sandbox::arranging::names::{cloth_names, collider_names};
use crate::sandbox::arranging::{AXES, Selected, editing, importing};
use crate::sandbox::bodies;
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::picking::{Addition, MeshWanted};
use crate::sandbox::session::{Request, Session, Tool};
use crate::scene::additions::{Object, Pose, Sizing};
use crate::scene::weight::{MASS_RANGE, Weight, set_weight, why_massless};
use crate::units::brief;

/// A longer list is a menu.
const MOST_BUTTONS: usize = 6;
/// A button shows this many letters of a name.
const LONGEST_NAME: usize = 22;
/// Once the section is open, it and any notice under it have their heights within this many of egui's passes.
const SETTLING_PASSES: u8 = 5;
const NUMBER_SIZE: [f32; 2] = [60.0, 20.0];
/// Starts the names that the Mesh section has too.
const OWNER: &str = "Object ";

/// It opens when the Arrange tool is taken or selects something, and then scrolls into sight.
pub fn show(ui: &mut Ui, session: &mut Session, world: &mut Colliders) {
    if session.scene.spring.is_some() {
        return;
    }
    let shown = (session.tool == Tool::Arrange).then(|| world.arranger.selected.as_ref().map(|it| it.object));
    let id = egui::Id::new("objects");
    let (earlier, scrolls_left): (_, u8) = ui.data(|data| data.get_temp(id)).unwrap_or((None, 0));
    let is_news = shown.is_some() && shown != earlier;

    let header = egui::CollapsingHeader::new(RichText::new("Objects").strong()).open(is_news.then_some(true));
    let section = header.show_unindented(ui, |ui| {
        add_buttons(ui, session, &mut world.commands);
        lists(ui, session, world);
        if let Some(object) = world.arranger.selected.as_ref().map(|selected| selected.object) {
            // A number that is being typed must not go to the next thing that is selected.
            ui.push_id(object, |ui| properties(ui, session, world));
        }
        ui.add_space(2.0);
    });
    let is_still = section.fully_open() || section.fully_closed();
    section.header_response.explained("Objects", "Add, move, turn and resize cloths and colliders");
    let scrolls_left = if is_news { SETTLING_PASSES } else { scrolls_left.saturating_sub(u8::from(is_still)) };
    ui.data_mut(|data| data.insert_temp(id, (shown, scrolls_left)));
    // In every other pass: egui scrolls a pass late, so a request in the next would go as far again.
    if let Some(body) = section.body_response.filter(|_| is_still && scrolls_left % 2 == 1) {
        let foot = egui::Rect::from_min_max(body.rect.left_bottom(), body.rect.right_bottom());
        ui.scroll_to_rect_animation(foot, None, egui::style::ScrollAnimation::none());
    }
}

fn add_buttons(ui: &mut Ui, session: &mut Session, commands: &mut Commands) {
    let mut from_file = |ui: &mut Ui, name: &str, tip: &str, addition: Addition| {
        if ui.button("From a file…").explained(name, tip).clicked() {
            commands.trigger(MeshWanted(addition));
        }
    };
    row(ui, "Add cloth", "It arrives above all that is there", |ui| {
        if ui.button("Sheet").explained("Sheet", "A square of cloth, above all that is there").clicked() {
            session.requests.push(adding::sheet());
        }
        from_file(ui, "Cloth file", "An .obj, .gltf or .glb mesh, as cloth", Addition::Cloth);
    });
    let tip = "A solid thing, which cloth cannot pass through";
    row(ui, "Add collider", tip, |ui| {
        for (name, shape) in [("Ball", Primitive::Ball), ("Box", Primitive::Box), ("Capsule", Primitive::Capsule)] {
            let tip = "It arrives under cloth that is loose, and in front of cloth that hangs";
            if ui.button(name).explained(name, tip).clicked() {
                session.requests.push(adding::primitive(shape));
            }
        }
    });
    row(ui, "", tip, |ui| {
        let tip = "An .obj, .gltf or .glb mesh, such as a chair, on the floor under the cloth";
        from_file(ui, "Mesh file", tip, Addition::Collider);
    });
}

fn lists(ui: &mut Ui, session: &mut Session, world: &Colliders) {
    let selected = world.arranger.selected.as_ref().map(|selected| selected.object);
    let chosen = if let Some(Object::Cloth(index)) = selected { Some(index) } else { None };
    if let Some(index) = list(ui, "Cloths", &cloth_names(&session.scene), chosen) {
        session.selected_cloth = Some(index).filter(|_| chosen != Some(index) || session.tool != Tool::Arrange);
        (session.selected_collider, session.tool) = (None, Tool::Arrange);
    }
    let entities = &world.arranger.colliders;
    let colliders = entities.iter().filter_map(|&entity| world.colliders.get(entity).ok());
    let names = collider_names(&session.scene, colliders.map(|(_, collider, motion)| (&collider.shape, motion)));
    let chosen = if let Some(Object::Collider(index)) = selected { Some(index) } else { None };
    if let Some(index) = list(ui, "Colliders", &names, chosen) {
        let is_let_go = chosen == Some(index) && session.tool == Tool::Arrange;
        session.selected_collider = entities.get(index).copied().filter(|_| !is_let_go);
        (session.selected_cloth, session.tool) = (None, Tool::Arrange);
    }
}

/// The name that has just been clicked.
fn list(ui: &mut Ui, title: &str, names: &[String], chosen: Option<usize>) -> Option<usize> {
    let (tip, mut clicked) = ("Select one, to move, turn or resize it", None);
    if names.len() > MOST_BUTTONS {
        let shown = chosen.and_then(|index| names.get(index).cloned()).unwrap_or(format!("{} in all", names.len()));
        menu(ui, title, tip, shown, |ui| {
            for (index, name) in names.iter().enumerate() {
                clicked = item(ui, name, tip, chosen == Some(index)).then_some(index).or(clicked);
            }
        });
    } else if !names.is_empty() {
        row(ui, title, tip, |ui| {
            ui.vertical(|ui| {
                ui.horizontal_wrapped(|ui| {
                    for (index, name) in names.iter().enumerate() {
                        let mut label: String = name.chars().take(LONGEST_NAME).collect();
                        label.extend((label.len() < name.len()).then_some('…'));
                        let button = Button::new(label).selected(chosen == Some(index)).corner_radius(10);
                        let button = ui.add(button.wrap_mode(egui::TextWrapMode::Extend));
                        let tip = format!("Select {name}, to move, turn or resize it");
                        clicked =
                            button.explained(&format!("Select {name}"), &tip).clicked().then_some(index).or(clicked);
                    }
                });
            });
        });
    }
    clicked
}

fn properties(ui: &mut Ui, session: &mut Session, world: &mut Colliders) {
    let Some(selected) = &mut world.arranger.selected else { return };
    ui.separator();
    pose(ui, selected);
    let (scene, object) = (&session.scene, selected.object);
    let collider = session.selected_collider.and_then(|entity| world.colliders.get(entity).ok());
    let loaded = match object {
        Object::Cloth(index) => scene.cloths.get(index).and_then(|cloth| cloth.source.loaded()),
        Object::Collider(_) => collider.and_then(|(_, collider, _)| scene.source_of(collider.shape.mesh()?)),
    };
    if let Some(loaded) = loaded.filter(|loaded| !loaded.file.is_pattern()) {
        if let Some(scale) = choose_unit(ui, OWNER, selected.pose.scale).filter(|&unit| unit != selected.pose.scale) {
            selected.reshape(Pose { scale, ..selected.pose });
            session.requests.push(editing::set_unit(object, selected.pose));
            selected.pose = selected.figure.pose;
        }
        if selected.can_replace_mesh {
            let file = &loaded.file;
            let up = choose_up(ui, OWNER, file.up).unwrap_or(file.up);
            let node = choose_node(ui, "Part", "The part of the file to use", loaded).unwrap_or(file.node.as_deref());
            if (up, node) != (file.up, file.node.as_deref()) {
                session.requests.push(importing::choose(object, file.path.clone(), node.map(Into::into), up));
            }
        }
    }
    if let Some(entity) = session.selected_collider.filter(|_| selected.figure.sizing != Sizing::Endless) {
        mass(ui, session, entity, world);
    }
    let Some(selected) = &mut world.arranger.selected else { return };
    row(ui, "", "", |ui| {
        let is_last = matches!(object, Object::Cloth(_)) && session.scene.cloths.len() < 2;
        let tip =
            if is_last { "A scene needs a cloth. Add another first." } else { "Take it out of the scene (Delete)" };
        if ui.add_enabled(!is_last, Button::new("Remove")).explained("Remove", tip).clicked() {
            session.requests.push(editing::remove_selected());
        }
        let button = ui.add_enabled(selected.floor.is_some(), Button::new("Put on the floor"));
        if button.explained("Put on the floor", "Move it down, or up, until it stands on the floor").clicked() {
            selected.put_on_floor();
        }
    });
}

fn pose(ui: &mut Ui, selected: &mut Selected) {
    let (pose, sizing) = (selected.pose, selected.figure.sizing);
    let speed = 0.004 * selected.figure.pose.size().max_element();
    let tip = "Where its middle starts, in metres. Y is up.";
    if let Some((axis, value)) = numbers(ui, ("Position", "m", tip), pose.centre, speed, BVec3::TRUE) {
        let mut centre = pose.centre;
        centre[axis] = value;
        selected.move_to(centre);
    }
    let tip = "Degrees about X, then Y, then Z";
    if let Some((axis, value)) = numbers(ui, ("Rotation", "°", tip), pose.angles, 1.0, BVec3::TRUE) {
        let mut angles = pose.angles;
        angles[axis] = value % 360.0;
        selected.reshape(Pose { angles, ..pose });
    }
    let (size, tip) = match sizing {
        Sizing::Endless => return,
        Sizing::Uniform => (pose.size(), "Metres along its own axes. It keeps its proportions."),
        Sizing::Free | Sizing::Round => (pose.size(), "Metres along its own axes"),
    };
    // A flat mesh has a height of rounding error.
    let has_length = size.cmpgt(Vec3::splat(1e-5 * size.length()));
    let shown = Vec3::select(has_length, size, Vec3::ZERO);
    if let Some((axis, value)) = numbers(ui, ("Size", "m", tip), shown, speed, has_length) {
        selected.reshape(pose.resized(sizing, Some(axis), value / size[axis]));
    }
}

/// One for each axis, over a line in that axis's colour. Returns the one that has just been changed.
fn numbers(
    ui: &mut Ui,
    (name, unit, tip): (&str, &str, &str),
    values: Vec3,
    speed: f32,
    is_enabled: BVec3,
) -> Option<(usize, f32)> {
    let fields = |ui: &mut Ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 2.0);
        let mut changed = None;
        for (axis, (letter, colour)) in AXES.into_iter().enumerate() {
            let mut value = values[axis];
            let text = |value: f64, _| brief((value * 1e4).round() / 1e4);
            let number = DragValue::new(&mut value).speed(speed).update_while_editing(false).custom_formatter(text);
            let response = ui.add_enabled_ui(is_enabled.test(axis), |ui| ui.add_sized(NUMBER_SIZE, number)).inner;
            ui.painter().hline(response.rect.x_range().shrink(2.0), response.rect.bottom() - 0.5, (1.5, colour));
            let response = response.explained(&format!("{name} {letter}"), &format!("{letter}. {tip}"));
            // To enter a number and leave it gives back its rounded text.
            if response.changed() && value.is_finite() && text(value.into(), 0..=0) != text(values[axis].into(), 0..=0)
            {
                changed = Some((axis, value));
            }
        }
        changed
    };
    row(ui, &format!("{name}, {unit}"), tip, |ui| ui.horizontal_top(fields).inner)
}

/// Pins take hold of a body as a scene starts, so it starts again if one follows this collider.
fn mass(ui: &mut Ui, session: &mut Session, entity: Entity, world: &mut Colliders) {
    let Ok((_, collider, motion)) = world.colliders.get(entity) else { return };
    let weight = world.weights.get_mut(entity).ok();
    let is_followed = world.numbers.get(entity).is_ok_and(|number| {
        session.scene.cloths.iter().flat_map(|cloth| &cloth.pins).any(|pin| pin.follow == Some(number.0))
    });
    let (mut is_free, tip) =
        (weight.is_some(), "Give the selected collider mass, so that it falls and cloth pushes it back");
    if row(ui, "Weight", tip, |ui| ui.checkbox(&mut is_free, "Has mass").explained("Has mass", tip)).changed() {
        let refusal = why_massless(&collider.shape, motion).filter(|_| is_free);
        session.requests.push(Request::Run(Box::new(move |world, session| match refusal {
            Some((key, cause)) => {
                let text = format!("Its `{key}` is in the way: {cause}.");
                world.resource_mut::<Notices>().post(Topic::Mass, Tone::Warning, "This cannot have mass", text);
            }
            None if is_free => {
                let weight = Weight { mass: bodies::usual_mass(&session.scene), velocity: Vec3::ZERO };
                set_weight(world, entity, Some(weight));
            }
            None => bodies::freeze(world, entity, session.selected),
        })));
        session.requests.extend((is_followed && refusal.is_none()).then_some(Request::Reset));
    }
    if let Some(mut weight) = weight {
        let mut mass = weight.mass;
        if Dial::logarithmic("Mass", "kg", "Of the selected collider").show(ui, &mut mass, 0.01..=1000.0).changed() {
            weight.mass = mass.clamp(MASS_RANGE[0] as f32, MASS_RANGE[1] as f32);
        }
    }
}
