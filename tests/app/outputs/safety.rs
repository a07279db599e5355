//! Nothing is lost: not to Ctrl-C, a failed write, a careless name or an earlier run.

use crate::folder::Folder;

#[test]
fn a_shorter_sequence_removes_the_tail_of_ours_and_warns_of_other_files() {
    let folder = Folder::new();
    folder.drape("run scene.toml --out f####.obj", 0);
    folder.write("f0020.obj", "v 0 0 0\n").write("f00011.obj", folder.text("f0011.obj"));
    let said = folder.drape("run scene.toml --fps 10 --out f####.obj", 0);
    assert!(said.err.contains("1 file numbered past the last frame, from f0020.obj"), "{}", said.err);
    assert_eq!(folder.names()[..5], ["f0000.obj", "f0001.obj", "f00011.obj", "f0002.obj", "f0020.obj"]);
    assert_eq!(folder.names().len(), 7);
}

#[test]
fn a_sequence_removes_no_other_work_of_ours_that_has_a_number() {
    let folder = Folder::new();
    folder.drape("run scene.toml --fps 5 --out f0002.obj --out f2026.obj --out f1####.obj", 0);
    let said = folder.drape("run scene.toml --fps 5 --out f####.obj", 0);
    assert!(said.err.contains("4 files numbered past the last frame, from f0002.obj"), "{}", said.err);
    assert_eq!(folder.names()[..6], ["f0000.obj", "f0001.obj", "f0002.obj", "f10000.obj", "f10001.obj", "f2026.obj"]);
}

#[test]
fn outputs_are_refused_before_a_cloth_is_built() {
    let folder = Folder::new();
    // A grid of no size is found only when it is built.
    let unbuilt = "run swing --set cloth.0.grid={size=[0,0],particles=[1000,1000]} --seconds 200";
    for (output, status, cause) in [
        ("a.pc2", 2, "over the limit of 50 GB; take fewer seconds or frames"),
        ("a####.obj", 2, "over the limit of 50 GB"),
        ("a.glb", 2, "over the limit of 4 GB"),
        (
            "a.gif --size 8192x8192 --fps 50",
            2,
            "over the limit of 50 GB; take fewer seconds, frames a second or pixels",
        ),
        ("a.xyz", 2, "must end in"),
        ("a###.obj", 2, "marked by ####"),
        ("a####.png", 2, "only an .obj"),
        ("a.csv --fps 0", 2, "--fps 0"),
        ("gone/a.csv", 1, "does not exist"),
        ("take#2.csv", 2, "cloth.0.grid"),
    ] {
        let said = folder.drape(&format!("{unbuilt} --out {output}"), status);
        assert!(said.err.contains(cause), "{output}: {}", said.err);
    }
    // So is a mesh of no area.
    folder.write("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n");
    let day = "run line.obj --seconds 86400 --set solver.rate=100000";
    assert!(!folder.drape(&format!("{day} --fps 1 --out a.pc2"), 2).err.contains("limit"));
    assert!(folder.drape(&format!("{day} --out a.pc2"), 2).err.contains("over the limit of 50 GB"));
}

#[test]
fn an_output_may_not_replace_an_input_or_another_output_by_any_name() {
    let folder = Folder::new();
    folder.write("f0003.obj", folder.text("square.obj"));
    image::RgbImage::new(2, 2).save(folder.path("weave.png")).unwrap();
    for (arguments, cause) in [
        ("f0003.obj --out ./f####.obj", "f0003.obj would be lost"),
        ("scene.toml --set cloth.0.texture=weave.png --out weave.png", "weave.png would be lost"),
        ("scene.toml --out a.csv --out ./a.csv", "given twice"),
        ("scene.toml --out g0001.obj --out g####.obj", "given twice"),
    ] {
        let said = folder.drape(&format!("run {arguments}"), 2);
        assert!(said.err.contains(cause), "{}", said.err);
    }
}

#[test]
fn a_place_that_cannot_be_written_is_found_before_the_run() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("f0500.obj")).unwrap();
    let mut permissions = folder.write("kept.glb", "earlier work").path("kept.glb").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("kept.glb"), permissions).unwrap();
    let too_long = format!("{}.pc2", "a".repeat(300));
    for (name, cause) in [
        ("gone/a.glb", "its folder does not exist"),
        ("gone/f####.obj", "its folder does not exist"),
        ("f####.obj", "f0500.obj: it is not an ordinary file"),
        ("kept.glb", "read-only"),
        (&too_long, "cannot write"),
    ] {
        let said = folder.drape(&format!("run swing --seconds 2000 --fps 1 --out {name}"), 1);
        assert!(said.err.contains(cause) && folder.names().len() == 4, "{}", said.err);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    use std::process::{Child, Command, Stdio};
    use std::time::Duration;

    use crate::folder::Folder;
    use crate::outputs::animation::key_times;

    fn start(folder: &Folder, arguments: &str) -> Child {
        folder.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Until a temporary file holds this many bytes.
    fn wait_for_work(folder: &Folder, child: &mut Child, bytes: u64) {
        let has_grown = |name: &String| folder.path(name).metadata().is_ok_and(|it| it.is_file() && it.len() >= bytes);
        while !folder.names().iter().any(|name| name.starts_with(".drape-") && has_grown(name)) {
            assert_eq!(child.try_wait().unwrap(), None, "it ended before it was interrupted");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn signal(child: &Child, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
    }

    /// What it printed, and what it said.
    fn interrupted(child: Child) -> [String; 2] {
        let done = child.wait_with_output().unwrap();
        let said = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(done.status.code(), Some(130), "{said:?}");
        said
    }

    #[test]
    fn ctrl_c_leaves_the_files_that_a_run_of_that_length_writes() {
        const NAMES: [&str; 6] = ["a.csv", "a.svg", "a.pc2", "a.glb", "a.obj", "f####.obj"];
        let slowly = "--set solver.sleep=false --set solver.substeps=100";
        let arguments = format!("run scene.toml {slowly} --json --fps 6 --out {}", NAMES.join(" --out "));
        for name in ["INT", "TERM"] {
            let (folder, whole) = (Folder::new(), Folder::new());
            let mut child = start(&folder, &format!("{arguments} --seconds 1000"));
            wait_for_work(&folder, &mut child, 5000);
            signal(&child, name);
            let [out, err] = interrupted(child);
            let run = &serde_json::from_str::<serde_json::Value>(&out).unwrap()["runs"][0];
            assert!(err.contains("interrupted: stopped at") && run["interrupted"] == true, "{out}{err}");
            assert!(key_times(&folder, "a.glb").len() > 2);

            whole.drape(&format!("{arguments} --seconds {}", run["seconds"]), 0);
            assert_eq!(folder.names(), whole.names());
            for name in folder.names() {
                let [cut_short, whole] = [&folder, &whole].map(|folder| std::fs::read(folder.path(&name)).unwrap());
                assert!(cut_short == whole, "{name} differs");
            }
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn under_nohup_a_run_outlives_its_terminal_and_can_still_be_stopped() {
        let (folder, mut nohup) = (Folder::new(), Command::new("nohup"));
        nohup.args([env!("CARGO_BIN_EXE_drape"), "run", "flag", "--seconds", "1000", "--out", "a.csv"]);
        let mut child =
            nohup.current_dir(folder.path("")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_for_work(&folder, &mut child, 0);
        signal(&child, "HUP");
        wait_for_work(&folder, &mut child, 20_000);
        signal(&child, "TERM");
        assert!(interrupted(child)[1].contains("stopped at"));
        assert!(folder.table("a.csv").len() > 100 && folder.names().len() == 3);
    }

    #[test]
    fn an_early_ctrl_c_never_trades_earlier_work_for_the_initial_state() {
        let folder = Folder::new();
        let arguments = "run swing --set cloth.0.grid.particles=[200,200] --seconds 1000 --out a.csv";
        let mut child = start(folder.write("a.csv", "earlier work"), arguments);
        wait_for_work(&folder, &mut child, 0);
        signal(&child, "INT");
        let is_untouched = interrupted(child)[1].contains("nothing was written");
        assert_eq!(folder.text("a.csv") == "earlier work", is_untouched);
        assert!(is_untouched || folder.table("a.csv").len() > 1);
    }

    #[test]
    fn a_second_ctrl_c_ends_a_long_step_and_leaves_only_earlier_work() {
        let folder = Folder::new();
        let slow = "--integrator rk4 --set solver.rate=1 --set solver.substeps=10000 --set cloth.0.fabric.stretch=1 \
                    --set cloth.0.fabric.shear=1 --set cloth.0.fabric.bending=0 --set cloth.0.grid.particles=[200,200]";
        folder.write("a.pc2", "earlier work");
        let mut child =
            start(&folder, &format!("run swing --threads 1 {slow} --out a.glb --out f####.obj --out a.pc2"));
        wait_for_work(&folder, &mut child, 100_000);
        // The last output has the initial state. The first step follows at once, and takes many seconds.
        std::thread::sleep(Duration::from_millis(500));
        while child.try_wait().unwrap().is_none() {
            signal(&child, "INT");
            std::thread::sleep(Duration::from_millis(100));
        }
        let [_, err] = interrupted(child);
        assert!(err.contains("discarded"), "{err}");
        assert_eq!((folder.text("a.pc2").as_str(), folder.names().len()), ("earlier work", 3));
    }

    #[test]
    fn ctrl_c_in_compare_keeps_the_runs_that_finished() {
        let folder = Folder::new();
        let spring = "compare spring --seconds 2000 --integrators implicit-euler --out a.csv --out a.svg";
        let mut child = start(folder.write("a.csv", "earlier work"), &format!("{spring} --rates 10000"));
        wait_for_work(&folder, &mut child, 0);
        signal(&child, "INT");
        assert!(interrupted(child)[1].contains("nothing was written"));
        assert_eq!((folder.text("a.csv").as_str(), folder.names().len()), ("earlier work", 3));

        // Nothing shows from outside when the short run is over, so each try waits longer.
        let kept = (0..8).find_map(|doublings| {
            let mut child = start(&folder, &format!("{spring} --rates 1,10000"));
            wait_for_work(&folder, &mut child, 0);
            std::thread::sleep(Duration::from_millis(200 << doublings));
            signal(&child, "INT");
            Some(interrupted(child)).filter(|[_, err]| !err.contains("nothing was written"))
        });
        let [out, err] = kept.unwrap();
        assert!(err.contains("the 1 of 2 runs") && out.contains("implicit-euler"), "{out}{err}");
        assert_eq!(folder.column("a.csv", "rate"), [1.0]);
        assert!(folder.words_in_svg("a.svg").contains("implicit-euler"));
    }

    #[test]
    fn a_write_that_fails_midway_destroys_nothing() {
        let folder = Folder::new();
        let names = ["a.csv", "a.svg", "a.pc2", "a.glb", "a.obj", "f0000.obj"];
        names.iter().for_each(|name| _ = folder.write(name, "earlier work"));
        for name in names.map(|name| name.replace("0000", "####")) {
            // No file may pass a few hundred bytes, and the signal that would announce it is ignored.
            let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" run swing --seconds 0.5 --out '{name}'");
            let mut shell = Command::new("sh");
            let done = shell.args(["-c", &script, env!("CARGO_BIN_EXE_drape")]).current_dir(folder.path("")).output();
            let (status, err) = done.map(|done| (done.status.code(), String::from_utf8(done.stderr).unwrap())).unwrap();
            assert!(status == Some(1) && err.contains("cannot write") && err.contains("too large"), "{name}: {err}");
            assert!(names.iter().all(|name| folder.text(name) == "earlier work") && folder.names().len() == 8);
        }
    }

    #[test]
    fn a_replaced_file_keeps_its_permissions_and_the_links_to_it() {
        let folder = Folder::new();
        let private = std::fs::Permissions::from_mode(0o600);
        std::fs::set_permissions(folder.write("real.csv", "earlier work").path("real.csv"), private).unwrap();
        std::os::unix::fs::symlink("real.csv", folder.path("link.csv")).unwrap();
        folder.drape("run scene.toml --out link.csv", 0);
        assert!(folder.path("link.csv").is_symlink() && folder.table("real.csv").len() == 13);
        assert_eq!(folder.path("real.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}
