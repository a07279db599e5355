//! What each command does and prints.

use crate::folder::{Folder, SQUARE};

#[test]
fn every_built_in_scene_runs_and_prints_as_a_file_that_runs_the_same() {
    let folder = Folder::new();
    let listing = folder.drape("scenes", 0).out;
    assert_eq!(listing.lines().count(), std::fs::read_dir("assets/scenes").unwrap().count());
    for name in listing.lines().map(|line| line.split(' ').next().unwrap()) {
        folder.write("copy.toml", folder.drape(&format!("scenes {name}"), 0).out);
        // Seams need time to close.
        let seconds = if folder.text("copy.toml").contains("pattern =") { 1.5 } else { 0.3 };
        assert_eq!(folder.drape(&format!("run {name} --seconds {seconds} --out a.csv"), 0).err, "");
        folder.drape(&format!("run copy.toml --seconds {seconds} --out b.csv --threads 1"), 0);
        assert_eq!(folder.text("a.csv"), folder.text("b.csv"), "{name}");
    }
}

#[test]
fn each_option_in_the_docs_belongs_to_exactly_the_commands_listed_for_it() {
    let folder = Folder::new();
    let table = include_str!("../../docs/command-line.md").lines().skip_while(|line| !line.starts_with("| Option |"));
    let rows: Vec<Vec<&str>> =
        table.skip(2).take_while(|line| line.starts_with('|')).map(|line| line.split('|').collect()).collect();
    assert!(rows.len() >= 10);
    for command in ["", "run", "compare", "info", "scenes"] {
        let help = folder.drape(&format!("{command} --help"), 0).out;
        let name = if command.is_empty() { "The sandbox".into() } else { format!("`{command}`") };
        for row in &rows {
            let option = row[1].split([' ', '`']).find(|word| word.starts_with("--")).unwrap();
            let is_taken = help.lines().any(|line| line.split_whitespace().take(2).any(|word| word == option));
            assert_eq!(is_taken, row[2].contains(&name), "drape {command} {option}");
        }
    }
    folder.drape("scenes flag --seconds 1", 2);
}

#[test]
fn a_version_1_file_with_every_key_opens() {
    let (folder, fixture) = (Folder::new(), include_str!("version-1.toml"));
    image::RgbImage::new(2, 2).save(folder.path("weave.png")).unwrap();
    folder.write("square.obj", format!("o Sheet\n{}", folder.text("square.obj")));
    let said = folder.write("all.toml", fixture).drape("run all.toml --json", 0);
    let summary: serde_json::Value = serde_json::from_str(&said.out).unwrap();
    assert_eq!(
        (said.err.as_str(), &summary["runs"][1]["integrator"], &summary["runs"][0]["steps"]),
        ("", &"euler-cromer".into(), &6.into())
    );
    folder.write("spring.toml", include_str!("version-1-spring.toml")).drape("run spring.toml --out a.csv", 0);
    assert_eq!([folder.column("a.csv", "x")[0], folder.column("a.csv", "v")[0]], [0.25, -1.0]);
}

#[test]
fn a_variant_is_summed_up_in_its_own_steps() {
    let folder = Folder::new();
    let summary = |sets: &str| {
        let mut run =
            serde_json::from_str::<serde_json::Value>(&folder.drape(&format!("run scene.toml --json {sets}"), 0).out)
                .unwrap()["runs"][0]
                .take();
        ["steps", "rate", "cg_iterations_per_step", "limited_steps", "unconverged_steps"].map(|key| run[key].take())
    };
    for rate in [15, 480] {
        let alone = summary(&format!("--set solver.rate={rate}"));
        assert_eq!(alone[0], rate / 5);
        assert_eq!(summary(&format!("--set variant.0={{rate={rate}}}")), alone);
    }
    let starved = "--set solver.max_iterations=1 --set solver.tolerance=1e-6 --set solver.preconditioner=none";
    let alone = summary(&format!("{starved} --set solver.rate=480 --out a.csv"));
    let rows = folder.table("a.csv").iter().filter(|row| row["outcome"] == "not converged").count();
    assert!(rows > 12 && alone[4] == rows, "{rows} rows, where the scene takes 12 steps");
    assert_eq!(summary(&format!("{starved} --set variant.0={{rate=480}}")), alone);
}

#[test]
fn the_spring_follows_its_recurrence_beside_the_exact_solution() {
    let folder = Folder::new();
    folder.drape(
        "run spring --integrator Symplectic_Euler --set spring.mass=2 --set spring.v0=1.5 --seconds 2 --out s.csv",
        0,
    );
    let (mut x, mut v, omega) = (0.5, 1.5, 20f64.sqrt());
    assert_eq!(folder.table("s.csv").len(), 41);
    for (step, (simulated, exact)) in
        folder.column("s.csv", "x").into_iter().zip(folder.column("s.csv", "x_exact")).enumerate()
    {
        let angle = omega * step as f64 / 20.0;
        assert!((simulated - x).abs() < 1e-5 && (exact - 0.5 * angle.cos() - 1.5 / omega * angle.sin()).abs() < 1e-12);
        v -= 20.0 * x / 20.0;
        x += v / 20.0;
    }
}

#[test]
fn divergence_is_status_3_with_the_reason_and_the_steps_before_it() {
    let folder = Folder::new();
    let said = folder.drape("run swing --integrator euler-cromer --out d.csv --out d.pc2", 3);
    assert!(
        said.err.contains("diverged") && said.err.contains("16.7 ms") && said.err.contains("stable only under"),
        "{}",
        said.err
    );
    assert!(folder.column("d.csv", "energy").iter().all(|energy| energy.is_finite()));
    assert_eq!(folder.table("d.csv").len(), folder.point_cache("d.pc2").len());
    let said = folder.drape("run spring --integrator explicit-euler --set solver.substeps=auto", 0);
    assert!(said.err.contains("stable at no step"), "{}", said.err);
}

#[test]
fn one_variant_diverges_and_the_others_finish() {
    let folder = Folder::new();
    folder.drape("run side-by-side --seconds 0.5 --set variant.0.substeps=1 --out v.csv", 3);
    let rows = |label: &str| folder.table("v.csv").iter().filter(|row| row["variant"] == label).count();
    assert!(rows("Euler-Cromer") < 10 && rows("BDF2") == 31);
}

#[test]
fn compare_fits_each_order_and_lists_what_diverges() {
    let folder = Folder::new();
    folder.drape(
        "compare spring --seconds 1 --rates 100,200,400 --integrators euler,verlet,bdf2 --out o.csv --out o.svg",
        0,
    );
    let orders = folder.column("o.csv", "fitted_order");
    assert!(
        [1.0, 2.0, 2.0].iter().zip(orders.iter().step_by(3)).all(|(theory, fitted)| (theory - fitted).abs() < 0.15),
        "{orders:?}"
    );
    assert!(folder.words_in_svg("o.svg").contains("verlet: order 2.0"));

    let cloth = "compare swing --set cloth.0.grid.particles=[8,8] --set cloth.0.pins.0.vertices=[0,7] --seconds 0.5";
    let said = folder.drape(&format!("{cloth} --integrators rk4,implicit-euler,bdf2 --out c.csv --out c.svg"), 0);
    let rows = folder.table("c.csv");
    let [euler, bdf2] = [1, 2].map(|row| rows[row]["error"].parse::<f64>().unwrap());
    assert_eq!([&rows[0]["outcome"], &rows[1]["outcome"], &rows[1]["diverged_at"]], ["diverged", "finished", ""]);
    assert!(rows[0]["diverged_at"].parse::<f64>().unwrap() > 0.0 && bdf2 < euler / 2.0 && euler < 0.2, "{}", said.out);
    assert!(folder.words_in_svg("c.svg").contains("rk4 (diverged)"));
}

#[test]
fn a_mesh_by_itself_is_hung_and_a_flat_one_swings() {
    let folder = Folder::new();
    folder
        .write("upright.OBJ", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")
        .drape("run upright.OBJ --seconds 0.5 --out u.pc2", 0);
    let frames = folder.point_cache("u.pc2");
    let fell = (0..4).filter(|&vertex| frames[30][vertex][1] < frames[0][vertex][1] - 0.3).count();
    assert!(frames[0].iter().all(|vertex| (vertex[1] - frames[0][0][1]).abs() < 1e-5) && fell == 2, "{frames:?}");

    assert!(folder.drape("info upright.OBJ", 0).err.contains("laid level"));
    assert_eq!(folder.drape("info square.obj", 0).err, "");
    for set in ["rotation=[0,0,0]", "pins=[{top=0.02}]", "pins.0.top=0.02"] {
        assert_eq!(folder.drape(&format!("run upright.OBJ --seconds 0 --set cloth.0.{set} -o u.pc2"), 0).err, "");
        assert_eq!(folder.point_cache("u.pc2")[0][2], [1.0, 1.0, 0.0]);
    }

    let said = folder.write("tent.obj", format!("{SQUARE}v 0 1 0\nv 7 7 7\nf 1 5 2\n")).drape("info tent.obj", 0);
    assert!(
        said.out.contains("1 of the vertices") && said.out.contains("1 stray vertex") && said.out.contains("0.0750 kg"),
        "{}",
        said.out
    );
}

#[test]
fn with_no_display_it_says_so_and_runs_the_scene() {
    if cfg!(target_os = "linux") {
        let said = Folder::new().drape("spring", 0);
        assert!(said.err.contains("xvfb") && said.out.contains("200 steps"), "{}{}", said.err, said.out);
    }
}

#[test]
fn a_slower_variant_has_rows_only_for_its_own_steps() {
    let folder = Folder::new();
    folder
        .write("s.toml", "seconds = 1\n[spring]\n[[variant]]\nrate = 10\nintegrator = 'rk4'\n")
        .drape("run s.toml --out s.csv", 0);
    let [time, x, exact] = ["time", "x", "x_exact"].map(|name| folder.column("s.csv", name));
    assert_eq!(time.len(), 11);
    assert!((0..11).all(|row| (time[row] - row as f64 / 10.0).abs() < 1e-6 && (x[row] - exact[row]).abs() < 0.01));
}

#[test]
fn compare_gives_no_error_where_it_compared_nothing() {
    let folder = Folder::new();
    folder.drape("compare scene.toml --rates 1,40 --integrator bdf2 --out c.csv", 0);
    assert_eq!(folder.table("c.csv").iter().map(|row| row["error"].as_str()).collect::<Vec<_>>(), [""; 2]);
}

#[test]
fn an_option_without_its_command_gets_the_command_to_type() {
    let folder = Folder::new();
    for (arguments, advice) in [
        ("ball --out x.glb", "drape run ball --out x.glb\n"),
        ("--fps=24 ball --set air.wind=[1,0,0]", "drape run --fps=24 ball --set 'air.wind=[1,0,0]'\n"),
        ("spring --rates 10,20", "drape compare spring --rates 10,20\n"),
        ("info ball --out x.glb", "unexpected argument '--out'"),
    ] {
        let said = folder.drape(arguments, 2);
        assert!(said.err.contains(advice), "{}", said.err);
    }
}

#[test]
fn the_plot_of_a_long_run_is_thinned_and_reaches_its_end() {
    let folder = Folder::new();
    folder.drape("run spring --seconds 1000 --out a.svg", 0);
    let text = folder.text("a.svg");
    let document = roxmltree::Document::parse(&text).unwrap();
    let lines = document.descendants().filter_map(|node| node.attribute("points"));
    let longest = lines.map(|points| points.split_whitespace().count()).max().unwrap();
    assert!((2000..=4000).contains(&longest) && folder.words_in_svg("a.svg").contains("1000"), "{longest} points");
}

#[test]
fn a_size_that_is_no_size_is_bad_input() {
    for size in ["640", "0x360", "640x", "640x9000", "64.5x36"] {
        let said = Folder::new().drape(&format!("run ball --out a.png --size {size}"), 2);
        assert!(said.err.contains("such as 1280x720"), "{}", said.err);
    }
}
