//! Questions about a surface in its current pose.

use nalgebra::Vector3;

/// Unit normals weighted by area. One whose triangles cancel or have collapsed points along +Y.
pub fn vertex_normals(triangles: &[[u32; 3]], points: &[Vector3<f32>], normals: &mut Vec<Vector3<f32>>) {
    normals.clear();
    normals.resize(points.len(), Vector3::zeros());
    for &triangle in triangles {
        let area = super::area_vector(points, triangle);
        triangle.into_iter().for_each(|corner| normals[corner as usize] += area);
    }
    for normal in normals {
        let length = normal.norm();
        *normal = if length.is_normal() { *normal / length } else { Vector3::y() };
    }
}

/// Where a ray first meets the surface, from either side: how far along, and the nearest corner there.
pub fn cast_ray(
    triangles: &[[u32; 3]],
    points: &[Vector3<f32>],
    origin: Vector3<f32>,
    direction: Vector3<f32>,
) -> Option<(f32, u32)> {
    let hits = triangles.iter().filter_map(|triangle| {
        // Seen along the ray, the areas that it makes with each side are its barycentric weights.
        let [a, b, c] = triangle.map(|corner| points[corner as usize] - origin);
        let areas = Vector3::new(b.cross(&c).dot(&direction), c.cross(&a).dot(&direction), a.cross(&b).dot(&direction));
        let weights = areas / areas.sum();
        let hit = a * weights.x + b * weights.y + c * weights.z;
        let distance = hit.dot(&direction) / direction.norm_squared();
        (weights.iter().all(|&weight| weight >= -1e-4) && distance > 0.0).then(|| {
            let nearest = Vector3::from([a, b, c].map(|corner| (corner - hit).norm_squared())).imin();
            (distance, triangle[nearest])
        })
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}
