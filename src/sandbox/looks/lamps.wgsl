// The stage's lamps, for the shader that follows.

#import bevy_pbr::{
    forward_io::VertexOutput,
    mesh_view_bindings::{lights, view},
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{alpha_discard, main_pass_post_lighting_processing},
    pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT,
    shadows::fetch_directional_shadow,
}
#import bevy_render::maths::{PI, orthonormalize}

// The stage's one `DirectionalLight`. On WebGL2 Bevy allows no more.
const KEY: u32 = 0u;
// Two cool lamps with no shadows keep the shaded side readable.
const COOL = vec3<f32>(0.6, 0.75, 1.0);

// Each is its illuminance in lux and the way to it. This share of the key light arrives.
fn stage_lamps(key_share: vec3<f32>) -> array<mat2x3<f32>, 3> {
    let key = &lights.directional_lights[KEY];
    let fill = mat2x3(850.0 * COOL, normalize(vec3<f32>(3.0, 0.8, 1.4)));
    let back = mat2x3(1400.0 * COOL, normalize(vec3<f32>(1.2, 1.5, -3.0)));
    return array(mat2x3((*key).color.rgb * key_share, (*key).direction_to_light), fill, back);
}

// The share of the key light that arrives. The lookup is moved by `away`, times the light's normal bias.
fn unshadowed(in: VertexOutput, away: vec3<f32>) -> f32 {
    return fetch_directional_shadow(KEY, in.world_position, away, (view.view_from_world * in.world_position).z, in.position.xy);
}

