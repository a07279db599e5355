//! Reads a sewing pattern in GarmentCode's JSON (Korosteleva and Sorkine-Hornung, 2023): flat panels, and stitches between their edges.

mod document;
mod outline;
mod triangles;

use std::collections::BTreeMap;

use bevy::math::{DQuat, DVec2, DVec3, EulerRot};

use super::{FARTHEST, LabelKind, Labels, LoadedMesh, MeshFile, NamedSeam};
use crate::plugin::to_vector;
use crate::scene::files::Files;
use crate::scene::text::excerpt;
use crate::scene::{InputError, SourceMesh};
use crate::sim::shape::Face;
use crate::sim::union_find::UnionFind;
use crate::sim::{MAX_PARTICLES, Shape};
use document::{Document, Panel, Stitch};
use outline::Outline;

/// The size of the triangles, m.
pub const USUAL_CELL: f32 = 0.02;
const LIMIT_MB: u64 = 16;
const MOST_EDGES: usize = 10_000;
/// Meshing a long, thin outline takes a time that grows as the square of its points.
const MOST_OUTLINE_POINTS: f64 = 30_000.0;

pub fn read(file: &MeshFile, files: &Files) -> Result<LoadedMesh, InputError> {
    if file.node.is_some() || file.clip.is_some() {
        return Err(file.error("a pattern has no nodes or clips; choose its panels with `group`"));
    }
    let document = Document::parse(&files.text(&file.path, LIMIT_MB)?).map_err(|cause| file.error(cause))?;
    let cell = f64::from(file.cell().unwrap_or(USUAL_CELL));
    let (mesh, seams) = assemble(&document, cell).map_err(|cause| file.error(cause))?;
    Ok(LoadedMesh { seams, ..LoadedMesh::bare(file, mesh) })
}

fn in_panel(name: &str) -> impl Fn(String) -> String {
    move |cause| format!("panel `{}`: {cause}", excerpt(name))
}

fn assemble(document: &Document, cell: f64) -> Result<(SourceMesh, Vec<NamedSeam>), String> {
    let panels = &document.pattern.panels;
    match panels.values().map(|panel| panel.edges.len()).sum() {
        _ if panels.is_empty() => return Err("the pattern has no panels".into()),
        ..=MOST_EDGES => {}
        _ => return Err(format!("the pattern is over the limit of {MOST_EDGES} edges")),
    }
    let outlines = panels.iter().map(|(name, panel)| Outline::new(panel, &document.properties).map_err(in_panel(name)));
    let outlines = outlines.collect::<Result<Vec<_>, _>>()?;

    // All the edges are numbered, panel after panel.
    let firsts = outlines.iter().scan(0, |next, outline| Some(std::mem::replace(next, *next + outline.edges.len())));
    let firsts: BTreeMap<&str, usize> = panels.keys().map(String::as_str).zip(firsts).collect();
    let stitches = document.stitches()?;
    let numbers = |stitch: &Stitch| stitch.sides.each_ref().map(|side| firsts[side.panel.as_str()] + side.edge);
    let lengths = Vec::from_iter(outlines.iter().flat_map(|outline| &outline.edges).map(|edge| edge.length()));
    let counts = segment_counts(&lengths, stitches.iter().map(numbers), cell);
    let particles =
        counts.iter().sum::<f64>() + outlines.iter().map(|it| triangles::count(it.area(), cell)).sum::<f64>();
    if particles > MAX_PARTICLES as f64 {
        return Err(format!(
            "with a `cell` of {} m it would have about {particles:.0} particles, over the limit of {MAX_PARTICLES}; check its `units_in_meter` too",
            cell as f32
        ));
    } else if counts.iter().sum::<f64>() > MOST_OUTLINE_POINTS {
        let longest = (0..lengths.len()).max_by(|&a, &b| lengths[a].total_cmp(&lengths[b])).unwrap_or(0);
        let (name, first) = firsts.iter().rfind(|&(_, &first)| first <= longest).unwrap_or((&"", &0));
        return Err(in_panel(name)(format!(
            "edge {} is {:.1} m long, and with a `cell` of {} m the outlines are over the limit of {MOST_OUTLINE_POINTS} points",
            longest - first,
            lengths[longest],
            cell as f32
        )));
    }

    let shape = Shape::of_faces(Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut mesh, mut edges) = (SourceMesh { shape, labels: Labels::default() }, Vec::<Vec<u32>>::new());
    for ((name, panel), outline) in panels.iter().zip(&outlines) {
        let (rim, own_edges) = outline.sample(&counts[edges.len()..]);
        let (points, faces) = triangles::fill(&rim, &own_edges, cell).map_err(in_panel(name))?;
        let first = mesh.shape.vertices.len() as u32;
        edges.extend(own_edges.iter().map(|edge| edge.iter().map(|&vertex| first + vertex).collect()));
        add_panel(&mut mesh, (name, panel), (&points, &faces), document.properties.metres()).map_err(in_panel(name))?;
    }
    let seam = |stitch: &Stitch| {
        let [first, mut second] = numbers(stitch).map(|edge| edges[edge].clone());
        if !stitch.runs_alike {
            second.reverse();
        }
        let name = format!("{} and {}", stitch.sides[0], stitch.sides[1]);
        NamedSeam { name, stitches: first.into_iter().zip(second).map(Into::into).collect() }
    };
    Ok((mesh, stitches.iter().map(seam).collect()))
}

/// How many segments each edge gets. Edges that are `stitched` get as many as the longest of them needs.
fn segment_counts(lengths: &[f64], stitched: impl Iterator<Item = [usize; 2]>, cell: f64) -> Vec<f64> {
    let (mut groups, mut longest) = (UnionFind::new(lengths.len()), vec![0.0f64; lengths.len()]);
    stitched.for_each(|[a, b]| _ = groups.join(a as u32, b as u32));
    let roots = Vec::from_iter((0..lengths.len() as u32).map(|edge| groups.root(edge) as usize));
    roots.iter().zip(lengths).for_each(|(&root, &length)| longest[root] = longest[root].max(length));
    roots.into_iter().map(|root| (longest[root] / cell).round().max(1.0)).collect()
}

/// Puts a panel's flat triangles in their place. Its UVs are the flat points, in metres.
fn add_panel(
    mesh: &mut SourceMesh,
    (name, panel): (&str, &Panel),
    (points, faces): (&[DVec2], &[[u32; 3]]),
    metres: f64,
) -> Result<(), String> {
    let [x, y, z] = panel.rotation.map(f64::to_radians);
    let (turn, shift) = (DQuat::from_euler(EulerRot::XYZEx, x, y, z), DVec3::from(panel.translation) * metres);
    let (first, shape) = (mesh.shape.vertices.len() as u32, &mut mesh.shape);
    for point in points {
        let placed = (turn * point.extend(0.0) + shift).as_vec3();
        if !placed.abs().cmple([FARTHEST; 3].into()).all() {
            return Err(format!("it is not within {FARTHEST} m of the origin"));
        }
        shape.vertices.push(to_vector(placed));
        shape.uvs.push(point.as_vec2().into());
    }
    let (first_face, faces) = (shape.faces.len(), faces.iter().map(|face| Face::Triangle(face.map(|at| first + at))));
    shape.faces.extend(faces.clone());
    shape.uv_faces.extend(faces.map(Some));
    mesh.labels.add_faces(LabelKind::Group, name, first_face..shape.faces.len());
    Ok(())
}
