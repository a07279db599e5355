//! Which extensions a glTF may require and still be read.

use crate::scene::text::excerpt;

/// An extension is named `VENDOR_subject_detail`. These subjects change no shape, whoever the vendor is.
const SHAPELESS_SUBJECTS: [&str; 15] = [
    "animation",
    "audio",
    "collision",
    "environment",
    "interactivity",
    "lights",
    "lod",
    "materials",
    "packing",
    "physics",
    "structural",
    "techniques",
    "texture",
    "textures",
    "xmp",
];

/// Other extensions that are read or that change no shape, by how their names start.
const ACCEPTED: [&str; 13] = [
    "KHR_blend",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_implicit_shapes",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "CESIUM_primitive_outline",
    "AGI_",
    "OMI_",
    "VRM",
];

/// An unknown extension is refused, since the shape might be wrong without it.
pub fn is_readable(extension: &str) -> bool {
    extension.split('_').nth(1).is_some_and(|subject| SHAPELESS_SUBJECTS.contains(&subject))
        || ACCEPTED.iter().any(|start| extension.starts_with(start))
}

/// Why a file that needs `extension` is refused.
pub fn unsupported(extension: &str) -> String {
    let method = match extension {
        "KHR_draco_mesh_compression" => "Draco",
        "EXT_meshopt_compression" | "KHR_meshopt_compression" => "meshopt",
        _ => {
            return format!(
                "it needs the extension {}, which drape cannot read; export it without",
                excerpt(extension)
            );
        }
    };
    format!("it uses {method} compression ({extension}), which drape cannot read; export it without compression")
}
