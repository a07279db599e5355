//! A glTF animation, with all that it takes to pose the chosen meshes in it.

use std::collections::HashMap;

use bevy::math::{DVec3, Vec3};
use serde_json::Value;

use super::buffers::Buffers;
use super::channel::{Channel, Property, index, rotation};
use super::deformer::{Deformer, Pose, Skin};
use super::document::Document;
use super::joints::Joints;
use crate::scene::text::{excerpt, folded, suggestion};

/// The most numbers in the keys of one clip.
const MAX_NUMBERS: usize = 20_000_000;

/// A clip that a file offers.
pub struct ClipName {
    pub name: String,
    pub seconds: f64,
}

/// One primitive of a node.
pub struct Part {
    pub node: usize,
    pub skin: Option<usize>,
    /// Of its morph targets, as the file stands.
    pub weights: Vec<f32>,
    pub deformer: Deformer,
}

pub struct Clip {
    pub seconds: f64,
    channels: Vec<Channel>,
    joints: Joints,
    pub(super) skins: HashMap<usize, Skin>,
    pub(super) parts: Vec<Part>,
}

/// One with no name goes by its number.
pub fn names(document: &Document) -> Vec<ClipName> {
    let end = |sampler: &Value| document.accessor(index(&sampler["input"])?).ok()?.max.as_ref()?[0].as_f64();
    let listed = |(place, json): (usize, &Value)| ClipName {
        name: json["name"].as_str().filter(|name| !name.is_empty()).map_or_else(|| format!("clip_{place}"), Into::into),
        seconds: json["samplers"].as_array().into_iter().flatten().filter_map(end).fold(0.0, f64::max),
    };
    document.animations.as_array().into_iter().flatten().enumerate().map(listed).collect()
}

impl Clip {
    /// It has no parts yet. `offered` are the file's [`names`].
    pub(super) fn read(wanted: &str, offered: &[ClipName], joints: &Joints, buffers: &Buffers) -> Result<Self, String> {
        let names = offered.iter().map(|clip| clip.name.as_str());
        let alike = || names.clone().position(|name| folded(name) == folded(wanted));
        let place = names.clone().position(|name| name == wanted).or_else(alike).ok_or_else(|| {
            let hint = if offered.is_empty() { "the file has none".into() } else { suggestion(wanted, names.clone()) };
            format!("there is no clip named `{}`; {hint}", excerpt(wanted))
        })?;
        let (json, mut channels, mut budget) = (&buffers.document.animations[place], Vec::new(), MAX_NUMBERS);
        for (place, channel) in json["channels"].as_array().into_iter().flatten().enumerate() {
            let read = Channel::read(channel, &json["samplers"], &mut budget, buffers);
            channels.extend(read.map_err(|cause| format!("clip `{}`, channel {place}: {cause}", excerpt(wanted)))?);
        }
        let seconds = channels.iter().map(Channel::end).fold(0.0, f64::max);
        Ok(Self { seconds, channels, joints: joints.clone(), skins: HashMap::new(), parts: Vec::new() })
    }

    pub(super) fn morphs(&self, node: usize) -> bool {
        self.channels.iter().any(|channel| (channel.node, channel.property) == (node, Property::Weights))
    }

    /// Every vertex at `time`, in the file's axes. Each node is only `share` of the way there from where the file has it.
    pub fn vertices(&self, time: f64, share: f64) -> Vec<Vec3> {
        let (mut placements, mut morphed) = (self.joints.placements.clone(), HashMap::new());
        for channel in &self.channels {
            let (own, value) = (&mut placements[channel.node], channel.at(time));
            match channel.property {
                Property::Translation => own.translation = own.translation.lerp(DVec3::from_slice(&value), share),
                Property::Rotation => own.rotation = own.rotation.slerp(rotation(&value), share).normalize(),
                Property::Scale => own.scale = own.scale.lerp(DVec3::from_slice(&value), share),
                Property::Weights => _ = morphed.insert(channel.node, value),
            }
        }
        let (frames, mut vertices) = (self.joints.frames(&placements), Vec::new());
        let skins: HashMap<_, _> = self.skins.iter().map(|(&index, skin)| (index, skin.matrices(&frames))).collect();
        for Part { node, skin, weights, deformer } in &self.parts {
            let eased = |(target, &weight): (usize, &f64)| {
                let usual = weights.get(target).map_or(0.0, |&usual| f64::from(usual));
                (usual + (weight - usual) * share) as f32
            };
            let weights = morphed.get(node).map_or(weights.clone(), |all| all.iter().enumerate().map(eased).collect());
            let pose = Pose { frame: frames[*node], joints: skin.map_or(&[], |skin| &skins[&skin]), weights: &weights };
            vertices.extend(deformer.pose(&pose).into_iter().map(DVec3::as_vec3));
        }
        vertices
    }
}
