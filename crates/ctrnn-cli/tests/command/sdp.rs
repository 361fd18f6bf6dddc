use crate::folder::{Folder, assert_near};

#[test]
fn statuses_and_objectives_follow_the_files_convention() {
    let folder = Folder::new();
    // The least x for which [[x, 3], [3, x]] is PSD.
    folder.write("least.dat-s", "1\n1\n2\n1\n0 1 1 2 -3\n1 1 1 1 1\n1 1 2 2 1\n");
    let answer = folder.json("sdp least.dat-s");
    assert_eq!(answer["status"], "optimal");
    assert_near(&answer["objective"], 3.0, 1e-7);
    // x ≥ 1 and −x ≥ 1.
    folder.write("none.dat-s", "1\n1\n-2\n1\n0 1 1 1 1\n0 1 2 2 1\n1 1 1 1 1\n1 1 2 2 -1\n");
    assert_eq!(folder.json("sdp none.dat-s")["status"], "primal-infeasible");
    assert_eq!(folder.run("sdp least.dat-s --iterations 1").0, Some(1));
    folder.refuses("sdp leaky.json", "leaky.json");
}
