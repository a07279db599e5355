use crate::irregular;
use crate::sheet::*;
use bevy_drape::sim::*;
#[test]
fn zz_rip() {
    let mut out = String::new();
    for (tri, selfc, notch) in [
        (false, false, false),
        (false, false, true),
        (true, false, false),
        (true, false, true),
        (false, true, true),
        (true, true, true),
    ] {
        let shape =
            if tri { irregular::rectangle([1.0; 2], 1.0 / 63.0, 1) } else { Shape::grid([1.0; 2], [64; 2]).unwrap() };
        let mut s = Sheet::new(&shape, Fabric::COTTON.with_strength(150.0)).pin(|at| at.x.abs() > 0.4999);
        s.surroundings.air.density = 1.2;
        s.surroundings.self_collision = selfc;
        if notch {
            let t = std::time::Instant::now();
            s.cut([0.03, -0.6], [0.05, -0.4]);
            println!("cut {:?}", t.elapsed());
        }
        let mut log = Vec::new();
        for step in 0..150 {
            if step < 90 {
                s.surroundings.pins.iter_mut().filter(|p| p.position.x > 0.0).for_each(|p| p.position.x += 0.4 / 60.0);
            }
            let t = std::time::Instant::now();
            let r = s.step();
            let a = t.elapsed().as_secs_f32() * 1e3;
            let tear = s.tear();
            let b = t.elapsed().as_secs_f32() * 1e3 - a;
            log.push((step, a, b, r, tear));
        }
        println!("== tri {tri} self {selfc} notch {notch}: {} new", s.model.origins().len());
        for (step, a, b, r, t) in &log {
            if t.is_some() || *step == 5 || (*a > 8.0 && *step < 32) {
                println!(
                    "{step} {a:.1}+{b:.1} cg{} s{} p{} {:.2} {} x{} {:?}",
                    r.cg_iterations,
                    r.solves,
                    r.parts,
                    r.max_stretch,
                    r.outcome,
                    r.crossings,
                    t.as_ref().map(|t| (t.origins.len(), t.loose.iter().map(Vec::len).collect::<Vec<_>>()))
                );
            }
        }
        out += &format!(
            "{:?}\n{:?}\n{:?}\n",
            s.model.rest_positions().iter().map(|p| [p.x, p.z]).collect::<Vec<_>>(),
            s.model.triangles(),
            s.x.iter().map(|p| [p.x, p.y, p.z]).collect::<Vec<_>>()
        );
    }
    std::fs::write("/tmp/s/rip.txt", out).unwrap();
}
