//! Garments that were each fitted alone, and start through each other.

use crate::folder::Folder;

#[test]
fn two_dresses_on_one_figure_come_free_with_the_higher_layer_outside() {
    let folder = Folder::new();
    let figure = "mesh = 'built-in:figure.glb'";
    let dress = format!("[[cloth]]\n{figure}\nnode = 'Dress'\nself_collision = true");
    for (degrees, layer) in [(5, 1), (180, 1), (5, -1)] {
        let second = format!("layer = {layer}\nrotation = [0, {degrees}, 0]\nposition = [0, -0.005, 0]");
        let scene = format!("seconds = 2.5\n{dress}\n{dress}\n{second}\n[[collider]]\n{figure}\nnode = 'Body'");
        folder.write("two.toml", scene).drape("run two.toml --out a.csv --out a.pc2", 0);
        let crossings = folder.column("a.csv", "crossings");
        assert!(crossings[0] > 100.0 && crossings[150] == 0.0, "{degrees}°, layer {layer}: {crossings:?}");

        let last = &folder.point_cache("a.pc2")[150];
        let from_axis = |dress: &[[f32; 3]]| dress.iter().map(|[x, _, z]| x.hypot(*z)).sum::<f32>();
        let (first, second) = last.split_at(last.len() / 2);
        assert_eq!(from_axis(second) > from_axis(first), layer > 0, "{degrees}°, layer {layer}");
    }
}
