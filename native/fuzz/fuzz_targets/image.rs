//! Fuzzes the readers of tar files and images: any bytes must give an answer or an error, as an
//! input, as a saved image, and as the layers of an image.
#![no_main]

use std::path::Path;
use std::{env, fs, process};

use gpufacts_inspect::Judge;
use gpufacts_inspect::fatbin::scan_bytes;
use gpufacts_inspect::needs::Setting;
use sha2::{Digest, Sha256};

const BLOCK: usize = 512;

/// Mends the checksum of each block that looks like a tar header, which mutation would seldom do.
fn with_checksums(bytes: &[u8]) -> Vec<u8> {
    let mut mended = bytes.to_vec();
    for block in mended.chunks_exact_mut(BLOCK).filter(|it| it[257..].starts_with(b"ustar")) {
        block[148..156].fill(b' ');
        let sum: u32 = block.iter().map(|&byte| u32::from(byte)).sum();
        block[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    }
    mended
}

/// Judges all of an image's own files.
fn judge(image: &Path) {
    let setting = Setting { root: Some(image.to_owned()), ..Setting::default() };
    if let Ok(judge) = Judge::new(&setting, &|_, _, _| ()) {
        _ = judge.needs(&["/".into()], &|_, _, _| ());
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = with_checksums(bytes);
    _ = scan_bytes("k.tar", &bytes);

    let folder = env::temp_dir().join(format!("gpufacts-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("layer"), &bytes).unwrap();
    judge(&folder.join("layer"));

    // The layer comes twice, so that its whiteouts and links meet a lower one.
    let digest = format!(r#""sha256:{:x}""#, Sha256::digest(&bytes));
    let rootfs = format!(r#""rootfs":{{"diff_ids":[{digest},{digest}]}}"#);
    let config = format!(r#"{{"os":"linux","architecture":"amd64",{rootfs}}}"#);
    fs::write(folder.join("config"), config).unwrap();
    let list = r#"[{"Config":"config","Layers":["layer","layer"]}]"#;
    fs::write(folder.join("manifest.json"), list).unwrap();
    judge(&folder);
});
