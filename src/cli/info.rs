//! `drape info`

use crate::scene::{Headless, Scene};
use crate::sim::shape::bounds;
use crate::sim::{ColliderShape, Integrator, Vector3};
use crate::units::{brief, count, duration, figure};

/// Few garments are larger than this, m.
const SUSPICIOUS_SIZE: f32 = 20.0;

fn extent(size: Vector3<f32>) -> String {
    format!("{:.3} × {:.3} × {:.3} m", size.x, size.y, size.z)
}

pub fn describe(scene: &Scene) -> String {
    let mut lines = vec![scene.name.clone()];
    let row = |name: &str, value: String| format!("  {name:16}{value}");
    if let Some(spring) = scene.spring {
        lines.push("spring".into());
        lines.push(row("mass", format!("{} kg", spring.oscillator.mass)));
        lines.push(row("stiffness", format!("{} N/m", spring.oscillator.stiffness)));
    }
    for (index, cloth) in scene.cloths.iter().enumerate() {
        let (model, shape) = (&cloth.model, &cloth.mesh.shape);
        let (low, high) = bounds(&model.rest_positions()[..model.surface.used]);
        let bends = model.bends.straights.len() + model.bends.creases.len();
        lines.extend([
            format!("cloth {index}"),
            row("source", format!("{} vertices, {}", shape.vertices().len(), count(shape.faces.len(), "face"))),
            row(
                "simulated",
                format!(
                    "{}, {}, {}",
                    count(model.surface.used, "particle"),
                    count(model.weave.strands.len(), "spring"),
                    count(bends, "bend")
                ),
            ),
            row(
                "pinned",
                format!(
                    "{} of the vertices",
                    cloth.pinned.iter().flatten().collect::<std::collections::BTreeSet<_>>().len()
                ),
            ),
            row("size", format!("{}, {} m²", extent(high - low), figure(model.area().into()))),
            row("mass", format!("{} kg", figure((model.area() * cloth.cloth.fabric.density).into()))),
            row("repairs", model.repairs().to_string()),
        ]);
        if (high - low).max() > SUSPICIOUS_SIZE {
            lines.push(row(
                "warning",
                format!("this is very large; if the mesh is in centimetres, use --set cloth.{index}.scale=0.01"),
            ));
        }
    }
    for (index, entry) in scene.colliders.iter().enumerate() {
        let (at, scale) = (entry.motion.start.translation, entry.motion.start.scale.x);
        let shape = match &entry.collider.shape {
            ColliderShape::Plane => "plane".into(),
            ColliderShape::Sphere { radius } => format!("sphere of radius {} m", brief((radius * scale).into())),
            ColliderShape::Capsule { radius, length } => {
                format!("capsule, {}", extent(Vector3::new(0.0, *length, 0.0).add_scalar(2.0 * radius) * scale))
            }
            ColliderShape::Box { size } => format!("box, {}", extent(size * scale)),
            ColliderShape::Mesh(mesh) => {
                let (low, high) = bounds(mesh.points());
                format!("mesh of {}, {}", count(mesh.triangles().len(), "triangle"), extent((high - low) * scale))
            }
        };
        lines.push(format!("{:18}{shape}, at {at}", format!("collider {index}")));
    }
    let mode = Headless::new(scene).fastest_mode(0);
    lines.push(format!("stable explicit step (fastest mode {} rad/s)", figure(mode.frequency)));
    for method in Integrator::ALL.into_iter().filter(|method| !method.is_implicit()) {
        let (step, substeps) = (mode.stable_step(method), mode.substeps(method, scene.solver.rate.recip()).0);
        let verdict = match step {
            0.0 => "none: without damping it gains energy at any step".into(),
            f64::INFINITY => "any".into(),
            _ => format!(
                "{}; \"auto\" takes {} at {} steps a second",
                duration(step),
                count(substeps, "substep"),
                scene.solver.rate
            ),
        };
        lines.push(row(&method.to_string(), verdict));
    }
    lines.join("\n") + "\n"
}
