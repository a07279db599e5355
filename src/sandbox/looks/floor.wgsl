// The floor is half of the view. It is matte and its shadows are pale, so it needs little of Bevy's lighting.

#import bevy_pbr::{
    forward_io::VertexOutput,
    mesh_view_bindings::{lights, view},
    mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::main_pass_post_lighting_processing,
    shadows::fetch_directional_shadow,
}
#import bevy_render::maths::PI

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> shadow_tint: vec4<f32>;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let surface = pbr_input_from_standard_material(in, is_front);
    let depth = (view.view_from_world * in.world_position).z;
    var light = lights.ambient_color.rgb;
    var shaded = vec3(0.0);
    var caster = 0u;
    for (var index = 0u; index < lights.n_directional_lights; index += 1u) {
        let lamp = &lights.directional_lights[index];
        let own = (*lamp).color.rgb * saturate(dot(surface.N, (*lamp).direction_to_light)) / PI;
        if ((*lamp).flags & DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u {
            shaded = own;
            caster = index;
        } else {
            light += own;
        }
    }
    // Outside the loop, since a software renderer would pay for it once for each lamp.
    let lit = fetch_directional_shadow(caster, in.world_position, surface.N, depth, in.position.xy);
    light += shaded * mix(shadow_tint.rgb, vec3(1.0), lit);
    return main_pass_post_lighting_processing(surface, vec4(surface.material.base_color.rgb * light * view.exposure, 1.0));
}
