//! The costly part of building a cloth, which needs no `World` and so can be done on any thread.

use std::borrow::Cow;
use std::sync::Arc;

use bevy::math::{Affine3A, Vec3A};
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;

use super::submesh::Submesh;
use super::{ClothProxy, ClothShape, Part, Source, proxy};
use crate::plugin::wearer::{Skeleton, Skinning};
use crate::plugin::{Cloth, ClothBody, to_vec3, to_vector};
use crate::sim::shape::{Surface, mid_surface};
use crate::sim::{Fabric, Model, Shape, Solver, Surroundings, Vector3};

/// All that a cloth is built from.
pub struct Order {
    pub cloth: Cloth,
    /// The cloth, as a message names it.
    pub label: String,
    pub source: Source,
    pub skinning: Skinning,
    /// The pose of the main joint, which places the rest shape.
    pub pose: Affine3A,
    pub shape: Option<ClothShape>,
    pub proxy: Option<ClothProxy>,
    pub proxy_mesh: Option<Mesh>,
    /// With a pressure, a thin closed mesh is a bag, and no middle sheet takes its place.
    pub is_inflated: bool,
}

/// A cloth that has yet to be put on its entity.
pub struct Made {
    pub body: ClothBody,
    pub source: Source,
    pub skeleton: Skeleton,
    /// As in its order.
    pub pose: Affine3A,
    /// For each part of the source.
    pub meshes: Vec<(Mesh, Submesh)>,
    pub solver: Option<Solver>,
}

impl Order {
    pub fn make(self) -> Result<Made, String> {
        let Self { cloth, label, mut source, skinning, pose, shape, proxy, proxy_mesh, is_inflated } = self;
        let placement = pose * skinning.joints[skinning.main_joint()].bind;
        let fine = tailor(&cloth, shape.as_ref(), &mut source, &label);
        let mut body = body_of(fine, shape.as_ref(), (proxy.as_ref(), proxy_mesh.as_ref()), is_inflated, &placement)?;
        let meshes = source.parts.iter().map(|part| (part.drawn_copy(), part.submesh(&body, &placement))).collect();
        body.is_late = cloth.builds_in_background;
        let solver = body.is_late.then(|| warm_up(&body, cloth.fabric)).flatten();
        Ok(Made { skeleton: skinning.skeleton(&body, &placement), body, source, pose, meshes, solver })
    }
}

/// Makes what is otherwise left for the first step and the first frame. `None` if the fabric is refused.
fn warm_up(body: &ClothBody, fabric: Fabric) -> Option<Solver> {
    body.deformation();
    let mut solver = Solver::for_island(vec![(body.model.clone(), fabric)]).ok()?;
    // The search for crossings builds the trees that any contact needs.
    let (rest, surroundings) = (body.model.rest_positions(), Surroundings { self_collision: true, ..default() });
    solver.measure(rest, &vec![Vector3::zeros(); rest.len()], &surroundings).ok()?;
    Some(solver)
}

pub fn is_mirrored(placement: &Affine3A) -> bool {
    placement.matrix3.determinant() < 0.0
}

/// The source's shape, with the cloth's grain and regions. A given shape that they do not alter is borrowed.
fn tailor<'a>(cloth: &Cloth, given: Option<&'a ClothShape>, source: &mut Source, label: &str) -> Cow<'a, Shape> {
    let of_meshes = || Cow::Owned(source.shape().with_seams_closed());
    let mut shape = given.map_or_else(of_meshes, |given| Cow::Borrowed(&*given.shape));
    if cloth.grain != 0.0 && cloth.grain != shape.grain {
        shape.to_mut().grain = cloth.grain;
    }
    if cloth.uv_scale.is_some() && shape.uv_scale.is_none() {
        shape.to_mut().uv_scale = cloth.uv_scale;
    }
    for (index, region) in cloth.regions.iter().enumerate() {
        if let Err(cause) = region.apply(shape.to_mut(), source) {
            error!("region {index} of cloth {label} is left out: {cause}");
        }
    }
    shape
}

fn body_of(
    mut fine: Cow<Shape>,
    given: Option<&ClothShape>,
    (proxy, proxy_mesh): (Option<&ClothProxy>, Option<&Mesh>),
    is_inflated: bool,
    placement: &Affine3A,
) -> Result<ClothBody, String> {
    let place = |point: Vec3| placement.transform_point3(point);
    if *placement != Affine3A::IDENTITY {
        let turn = |axis| to_vector(placement.transform_vector3(to_vec3(axis)));
        fine = Cow::Owned(fine.into_owned().placed(|point| to_vector(place(to_vec3(point))), turn));
        fine.to_mut().uv_scale = fine.uv_scale.map(|metres| metres * placement.matrix3.determinant().abs().cbrt());
    }
    let built = given.filter(|_| matches!(fine, Cow::Borrowed(_))).map(|given| &given.model);
    let surface = built.map_or_else(|| Surface::new(&fine).map(Cow::Owned), |model| Ok(Cow::Borrowed(&model.surface)));
    let surface = surface.map_err(|error| error.to_string())?;
    let sheet = if is_inflated { None } else { mid_surface(&fine, &surface) };
    let coarse = proxy.map_or(Ok(None), |proxy| proxy.shape(sheet.as_ref().unwrap_or(&fine), proxy_mesh, place));
    let body = match (coarse.map_err(|cause| format!("for its proxy, {cause}"))?.or(sheet), built) {
        (Some(coarse), _) => proxy::stand_in((&fine, &surface), &coarse),
        (None, Some(model)) => Ok(ClothBody::new(model.clone())),
        (None, None) => Model::on(surface.into_owned(), &fine).map(|model| ClothBody::new(Arc::new(model))),
    };
    body.map_err(|error| error.to_string())
}

impl Part {
    /// The mesh that the cloth writes. The cloth does the skinning, so the GPU must not.
    fn drawn_copy(&self) -> Mesh {
        let mut copy = self.mesh.clone();
        (copy.asset_usage, copy.final_aabb) = default();
        copy.set_skinned_mesh_bounds(None);
        copy.remove_attribute(Mesh::ATTRIBUTE_JOINT_INDEX);
        copy.remove_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT);
        if !copy.contains_attribute(Mesh::ATTRIBUTE_NORMAL) {
            copy.insert_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; self.vertices.len()]);
        }
        copy
    }

    fn submesh(&self, body: &ClothBody, placement: &Affine3A) -> Submesh {
        let to_world = (*placement * self.to_cloth).matrix3;
        let normal_to_world = to_world.inverse().transpose();
        let normals = self.mesh.attribute(Mesh::ATTRIBUTE_NORMAL).and_then(VertexAttributeValues::as_float3);
        let tangents = match self.mesh.attribute(Mesh::ATTRIBUTE_TANGENT) {
            Some(VertexAttributeValues::Float32x4(tangents)) => &tangents[..],
            _ => &[],
        };
        let mut submesh = Submesh {
            vertices: self.vertices.clone().map(|vertex| vertex as u32).collect(),
            normals: normals.unwrap_or_default().iter().map(|&normal| normal_to_world * Vec3A::from(normal)).collect(),
            tangents: tangents.iter().map(|tangent| to_world * Vec3A::from_slice(tangent)).collect(),
            ..default()
        };
        if submesh.normals.is_empty() {
            submesh.smooth_normals(body, is_mirrored(placement));
        }
        submesh
    }
}
