// The stage's lamps, for the shader that follows. `material.rs` adds FILL_0 and FILL_1 at the end.

#import bevy_pbr::{
    forward_io::VertexOutput,
    mesh_view_bindings::{lights, view},
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{alpha_discard, main_pass_post_lighting_processing},
    pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT,
    shadows::fetch_directional_shadow,
}
#import bevy_render::maths::{PI, orthonormalize}

// Bevy lists first the light that casts shadows, and on WebGL2 it has no other.
const KEY: u32 = 0u;

// Each is its illuminance and the way to it. This share of the key light arrives.
fn stage_lamps(key_share: vec3<f32>) -> array<mat2x3<f32>, 3> {
    let key = &lights.directional_lights[KEY];
    return array(mat2x3((*key).color.rgb * key_share, (*key).direction_to_light), FILL_0, FILL_1);
}

// The share of the key light that arrives. The lookup is moved by `away`, times the light's normal bias.
fn unshadowed(in: VertexOutput, away: vec3<f32>) -> f32 {
    return fetch_directional_shadow(KEY, in.world_position, away, (view.view_from_world * in.world_position).z, in.position.xy);
}

