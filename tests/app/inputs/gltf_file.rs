//! Builds glTF files by hand, with no code in common with the reader. The readers' fuzzer starts from these too.

use base64::Engine;
use serde_json::{Value, json};

pub const I16: u32 = 5122;
pub const U8: u32 = 5121;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;
/// In the order of `square.obj`.
pub const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [0.5, 0.0, 0.0], [0.5, 0.0, 0.5], [0.0, 0.0, 0.5]];

#[derive(Clone)]
pub struct GltfFile {
    pub json: Value,
    pub bytes: Vec<u8>,
}

/// A red picture.
pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let picture = image::RgbImage::from_pixel(width, height, image::Rgb([255, 0, 0]));
    picture.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

impl GltfFile {
    /// One node, `Sheet`, with two triangles. Accessor 0 has their corners, and accessor 1 their indices.
    pub fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "Sheet", "mesh": 0 }],
            "meshes": [{ "name": "Plane.001", "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        });
        let mut file = Self { json, bytes: Vec::new() };
        file.floats(&CORNERS);
        file.indices(&[0, 1, 2, 0, 2, 3]);
        file
    }

    /// Returns its index.
    pub fn add(&mut self, list: &str, entry: Value) -> usize {
        let mut entries = self.json[list].as_array().cloned().unwrap_or_default();
        entries.push(entry);
        self.json[list] = entries.clone().into();
        entries.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        self.add("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], kind: u32, shape: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.add("accessors", json!({ "bufferView": view, "componentType": kind, "type": shape, "count": count }))
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let shape = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
        self.accessor(bytemuck::cast_slice(elements.as_flattened()), F32, &shape, elements.len())
    }

    pub fn indices(&mut self, indices: &[u16]) -> usize {
        self.accessor(bytemuck::cast_slice(indices), U16, "SCALAR", indices.len())
    }

    /// An accessor of four points, all at zero but for one.
    pub fn sparse(&mut self, place: u8, point: [f32; 3]) -> usize {
        let (indices, values) = (self.view(&[place]), self.view(bytemuck::cast_slice(&point)));
        let sparse = json!({
            "count": 1,
            "indices": { "bufferView": indices, "componentType": U8 },
            "values": { "bufferView": values },
        });
        self.add("accessors", json!({ "componentType": F32, "type": "VEC3", "count": 4, "sparse": sparse }))
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives the square UVs, and a material whose picture is `image`.
    pub fn textured(mut self, image: impl FnOnce(&mut Self) -> Value) -> Self {
        let (image, uvs) = (image(&mut self), self.floats(&[[0.0, 0.0], [1.0, 0.0], [1.0, 0.75], [0.0, 0.75]]));
        self.add("images", image);
        self.add("textures", json!({ "source": 0 }));
        let colour = json!({ "baseColorFactor": [1, 0.2158605, 0, 1], "baseColorTexture": { "index": 0 } });
        self.primitive()["material"] = self.add("materials", json!({ "pbrMetallicRoughness": colour })).into();
        self.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
        self
    }

    /// Corners 0 and 1 follow a joint that has risen 1 m, corner 2 one that has risen 3 m, and corner 3 both.
    pub fn skinned(mut self) -> Self {
        let hip = self.add("nodes", json!({ "name": "hip", "translation": [0, 2, 0], "children": [2] }));
        let chest = self.add("nodes", json!({ "name": "chest", "translation": [0, 3, 0] }));
        let lowered = |by: f32| [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., -by, 0., 1.];
        let inverses = self.floats(&[lowered(1.0), lowered(2.0)]);
        let skin = self.add("skins", json!({ "joints": [hip, chest], "inverseBindMatrices": inverses }));
        let joints = self.accessor([[0, 1, 0, 0]; 4].as_flattened(), U8, "VEC4", 4);
        let weights = [[255, 0, 0, 0], [255, 0, 0, 0], [0, 255, 0, 0], [204, 51, 0, 0]];
        let weights = self.accessor(weights.as_flattened(), U8, "VEC4", 4);
        self.json["accessors"][weights]["normalized"] = true.into();
        self.primitive()["attributes"]["JOINTS_0"] = joints.into();
        self.primitive()["attributes"]["WEIGHTS_0"] = weights.into();
        (self.json["nodes"][0]["skin"], self.json["scenes"][0]["nodes"]) = (skin.into(), json!([0, hip]));
        self
    }

    /// As JSON, with its buffer at `uri`.
    pub fn gltf(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        format!("{json:#}")
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + self.bytes.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(self.bytes.len()), b"BIN\0", &self.bytes].concat()
    }
}
