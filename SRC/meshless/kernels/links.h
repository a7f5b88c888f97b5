/* links.h: stencils that follow the domain. Each point is linked to the nearest visible point in every direction, as a
 * mesh would link it, however long the cells are; a stencil grows from its point along the links, and so does not cross
 * a gap. A fixed point has no normal to tell what it sees, so a stencil grows beyond one only if it would starve. */
#pragma once
#include "meshless/kernels/geometry.h"

enum { PLU_MOST_LINKS = 24, PLU_MOST_SCANNED = 4096 };
#define PLU_LINK_COSINE 0.3 /* a link stands for the directions within this angle of it */

/* Lists with room for `capacity` entries each. `length` becomes the starts of the packed lists. */
typedef struct {
    int32_t *entry;
    int64_t *length;
    int capacity;
} plu_loose_lists;

/* Item: a row, whose entries go to their places once the lengths have become starts. */
typedef struct {
    plu_loose_lists loose;
    int32_t *packed;
} plu_pack_job;

PLU_KERNEL void plu_pack(const plu_pack_job *job, int64_t row) {
    const int64_t *start = job->loose.length + row;
    for (int64_t k = 0; k < start[1] - start[0]; k++)
        job->packed[start[0] + k] = job->loose.entry[row * job->loose.capacity + k];
}

/* Item: a point. Tallies the first whose normal leads straight to an interior point, with nothing as near behind it. */
typedef struct {
    plu_geometry geometry;
    plu_cells cells;
    double radius; /* the first to try */
    uint64_t *first_fault;
} plu_check_normal_job;

PLU_KERNEL void plu_check_normal(const plu_check_normal_job *job, int64_t p) {
    const plu_geometry *g = &job->geometry;
    const double *x = g->points.x + p, place[3] = {x[0], x[g->points.count], x[2 * g->points.count]};
    double ahead = INFINITY, behind = INFINITY, radius = job->radius;
    int32_t facing = -1, begin, end;
    for (int round = 0; g->role[p] == PLU_FACING && round < 6 && fmin(2 * ahead, behind) > radius; round++) {
        if (round > 0) radius *= 2;
        plu_walk walk = plu_walk_around(&job->cells, place, radius);
        while (plu_walk_next(&job->cells, &walk, &begin, &end))
            for (int32_t slot = begin; slot < end; slot++) {
                plu_vector step = plu_displacement(g, p, job->cells.point[slot]);
                double length = plu_length3(step), height = plu_dot3(step, g->normal[p]);
                if (length == 0 && job->cells.point[slot] != p) return; /* a crack */
                if (height > 0.5 * length && length < ahead) {
                    ahead = length;
                    facing = job->cells.point[slot];
                }
                if (height < -0.3 * length) behind = fmin(behind, length);
            }
    }
    if (facing >= 0 && g->role[facing] == PLU_INSIDE && fmin(behind, radius) > 2 * ahead)
        plu_atomic_max(job->first_fault, plu_tally_first(p));
}

/* Item: a slot of the cells. */
typedef struct {
    plu_geometry geometry;
    plu_cells cells;
    double radius; /* the first to try */
    plu_loose_lists links;
} plu_find_links_job;

typedef struct {
    int32_t point, count, *link;
    plu_vector step[PLU_MOST_LINKS];
    double length[PLU_MOST_LINKS];
} plu_star;

/* Whether a link leads towards q already, or the boundary hides it. */
PLU_KERNEL bool plu_star_covers(const plu_geometry *g, const plu_star *star, int32_t q, plu_vector step,
                                double length) {
    for (int k = 0; k < star->count; k++) {
        double needed = star->length[k] * (1 - 1e-6), angled = PLU_LINK_COSINE * length;
        if (plu_dot3(star->step[k], step) > star->length[k] * (needed > angled ? needed : angled)) return true;
    }
    for (int k = 0; k < star->count; k++)
        if (plu_screens(g, star->link[k], star->point, q)) return true;
    return plu_parted(g, star->point, q, step);
}

/* Links the nearest point within the radius that is not covered. Returns whether there is one. */
PLU_KERNEL bool plu_star_extend(const plu_find_links_job *job, plu_star *star, const double *place, double radius,
                                int *within) {
    const plu_cells *cells = &job->cells;
    plu_walk walk = plu_walk_around(cells, place, radius);
    double limit = plu_square(radius), best = limit;
    double passed = star->count ? plu_square(star->length[star->count - 1]) * (1 - 1e-9) : 0;
    int32_t found = -1, begin, end;
    *within = 0;
    while (plu_walk_next(cells, &walk, &begin, &end))
        for (int32_t slot = begin; slot < end; slot++) {
            plu_vector step;
            for (int a = 0; a < 3; a++)
                step.x[a] = plu_offset(cells->coordinates[a * cells->count + slot], place[a], cells->period[a]);
            double squared = plu_dot3(step, step);
            *within += squared < limit;
            if (squared <= passed || squared > best) continue;
            int32_t q = cells->point[slot];
            if ((squared == best && q > found) || plu_star_covers(&job->geometry, star, q, step, sqrt(squared)))
                continue;
            found = q;
            best = squared;
            star->step[star->count] = step;
        }
    if (found >= 0) {
        star->link[star->count] = found;
        star->length[star->count++] = sqrt(best);
    }
    return found >= 0;
}

/* Whether each direction has a link or leaves the domain. The directions tried are those to the outer points of a
 * lattice of 5 a side, which leave no gap as wide as that between two opposite links. */
PLU_KERNEL bool plu_star_closed(const plu_geometry *g, const plu_star *star) {
    int d = g->points.dimension;
    if (g->role[star->point] == PLU_BLIND && star->count > d) return true;
    plu_vector across = plu_surface_normal(g, star->point);
    for (int probe = 0; probe < (d == 1 ? 5 : d == 2 ? 25 : 125); probe++) {
        int i = probe % 5 - 2, j = d > 1 ? probe / 5 % 5 - 2 : 0, l = d > 2 ? probe / 25 - 2 : 0;
        if (i * i < 4 && j * j < 4 && l * l < 4) continue;
        plu_vector way = {{(double)i, (double)j, (double)l}};
        double length = plu_length3(way);
        bool closed =
            fabs(plu_dot3(way, across)) > 0.4 * length || plu_dot3(way, g->normal[star->point]) > 0.25 * length;
        for (int k = 0; k < star->count && !closed; k++)
            closed = plu_dot3(way, star->step[k]) > PLU_LINK_COSINE * length * star->length[k];
        for (int k = 0; k < star->count && !closed; k++)
            closed = plu_encloses(g, star->link[k], star->point) && plu_leaves(g->normal[star->link[k]], way);
        if (!closed) return false;
    }
    return true;
}

/* The links that leave through a face on whose edge the point lies, as bits. At a corner in 3D the nearest point with
 * that face's normal may lie across a diagonal, and so be no link. */
PLU_KERNEL unsigned plu_star_overhang(const plu_find_links_job *job, const plu_star *star, const double *place) {
    const plu_geometry *g = &job->geometry;
    const double reach = 1.2; /* in lengths of the link */
    unsigned leaving = 0;
    int32_t begin, end;
    plu_walk walk = plu_walk_around(&job->cells, place, reach * star->length[star->count - 1]);
    while (plu_walk_next(&job->cells, &walk, &begin, &end))
        for (int32_t slot = begin; slot < end; slot++) {
            int32_t b = job->cells.point[slot];
            if (g->role[b] != PLU_FACING || !plu_on_edge_of(g, b, star->point)) continue;
            double distance = plu_length3(plu_displacement(g, star->point, b));
            for (int i = 0; i < star->count; i++)
                if (distance < reach * star->length[i] && plu_dot3(g->normal[b], star->step[i]) > 0.5 * star->length[i])
                    leaving |= 1U << i;
        }
    return leaving;
}

PLU_KERNEL void plu_find_links(const plu_find_links_job *job, int64_t slot) {
    const plu_geometry *g = &job->geometry;
    plu_star star;
    double place[3], radius = job->radius;
    int within = 0, kept = 0;
    star.point = job->cells.point[slot];
    star.count = 0;
    star.link = job->links.entry + (int64_t)star.point * job->links.capacity;
    for (int a = 0; a < 3; a++) place[a] = job->cells.coordinates[a * job->cells.count + slot];
    /* A fixed point takes only its shortest links, which are the likeliest to run along its wall or inward. */
    bool fixed = g->role[star.point] == PLU_FIXED;
    while (star.count < (fixed ? 2 * g->points.dimension - 1 : job->links.capacity)) {
        if (plu_star_extend(job, &star, place, radius, &within)) {
            /* Where the points are much closer than elsewhere, the first radius holds too many. */
            if (star.count == 1) radius = fixed ? 2 * star.length[0] : fmin(radius, 3 * star.length[0]);
            continue;
        }
        if (within >= PLU_MOST_SCANNED || within == job->cells.count) break;
        if (fixed ? star.count > 0 : plu_star_closed(g, &star)) break;
        radius *= 2;
    }
    /* A later link can show that an earlier one crosses a gap. */
    bool cornered = g->points.dimension == 3 && g->role[star.point] == PLU_FACING && star.count > 0;
    unsigned screened = cornered ? plu_star_overhang(job, &star, place) : 0;
    for (int i = 0; i < star.count; i++)
        for (int k = i + 1; k < star.count; k++)
            screened |= (unsigned)plu_screens(g, star.link[k], star.point, star.link[i]) << i;
    for (int i = 0; i < star.count; i++)
        if (!(screened >> i & 1)) star.link[kept++] = star.link[i];
    job->links.length[star.point] = kept;
}

/* Item: a point. Rings of links are gathered until they hold half as many points again as the stencil has room for,
 * which then takes the first ring, and of the others the nearest points in the frame of all. Facing points count as
 * farther, since their ghosts come with them. Outer rings count as much farther: distance alone would take a few long
 * columns of a curved boundary layer, which is unstable. */
typedef struct {
    plu_geometry geometry;
    plu_lists links;
    plu_loose_lists stencils;
    bool meshed; /* the links are a mesh's, so those of fixed points are sure too */
} plu_grow_stencil_job;

PLU_INLINE int plu_most_seen(int capacity) { return 6 * capacity + 32; }
PLU_INLINE int64_t plu_grow_scratch(int capacity) { return 2 * (int64_t)plu_most_seen(capacity); }

/* Appends the points that `from` is linked to, unless they are there. Returns the new count. */
PLU_KERNEL int plu_gather_links(const plu_grow_stencil_job *job, int32_t from, int32_t *seen, int count,
                                const plu_team *team) {
    for (int64_t k = job->links.start[from]; k < job->links.start[from + 1]; k++) {
        int32_t q = job->links.neighbor[k], matches = 0;
        PLU_SHARE(team, i, 0, count) matches += seen[i] == q;
        if (plu_team_max(team, matches) > 0 || count == plu_most_seen(job->stencils.capacity)) continue;
        if (plu_team_leads(team)) seen[count] = q;
        count++;
        plu_team_sync(team);
    }
    return count;
}

/* Whether a link rises over the tangent plane about as steeply as the walls of a right-angled notch. */
PLU_KERNEL bool plu_is_reentrant(const plu_grow_stencil_job *job, int64_t p) {
    const plu_geometry *g = &job->geometry;
    for (int64_t k = job->links.start[p]; k < job->links.start[p + 1]; k++)
        if (plu_dot3(g->normal[p], plu_unit3(plu_displacement(g, p, job->links.neighbor[k]))) > 0.6) return true;
    return false;
}

PLU_KERNEL void plu_grow_stencil(const plu_grow_stencil_job *job, int64_t p, const plu_team *team) {
    const plu_geometry *g = &job->geometry;
    int capacity = job->stencils.capacity, count = 1, most_seen = plu_most_seen(capacity);
    double *distance = team->scratch;
    int32_t *seen = (int32_t *)(distance + most_seen), *ring = seen + most_seen; /* 0 for a hidden point */
    plu_spread spread = {{{{0, 0, 0}}, {{0, 0, 0}}, {{0, 0, 0}}}, 0};
    bool near_wall = false;
    if (plu_team_leads(team)) {
        seen[0] = (int32_t)p;
        ring[0] = 0;
    }
    plu_team_sync(team);
    int wanted = g->role[p] == PLU_FIXED ? 0 : (3 * capacity + 1) / 2, hops = 1;
    bool past_fixed = job->meshed;
    for (int first = 0; first < count && spread.count < wanted;) {
        int end = count;
        for (; first < end; first++)
            if (past_fixed || g->role[seen[first]] != PLU_FIXED)
                count = plu_gather_links(job, seen[first], seen, count, team);
        if (count == end && !past_fixed) {
            /* Fixed points enclose p, as in a tip or a thin wall. It needs just enough for a quadratic. */
            past_fixed = true;
            first = 0;
            wanted = 5 * plu_own_dimension(g);
            continue;
        }
        for (int i = end; i < count; i++) {
            plu_vector step = plu_displacement(g, p, seen[i]);
            /* A link stays in the domain, but the solution is not smooth along one that turns a re-entrant corner. */
            bool hidden = plu_parted(g, p, seen[i], step) &&
                          (hops > 1 || plu_is_reentrant(job, p) || plu_is_reentrant(job, seen[i]));
            for (int b = 1; b < end && near_wall && !hidden; b++)
                hidden = ring[b] && plu_screens(g, seen[b], p, seen[i]);
            near_wall |= g->role[seen[i]] == PLU_FACING;
            if (plu_team_leads(team)) ring[i] = hidden ? 0 : hops;
            if (!hidden) plu_spread_add(&spread, 1.0 / (hops * hops), step);
        }
        hops++;
        plu_team_sync(team);
    }
    plu_frame frame = plu_frame_of(g, p, &spread);
    /* At a wall in 2D the first rings are too shallow for the check of degree 5, which would see too little. */
    bool by_rings = g->role[p] != PLU_FACING || plu_own_dimension(g) == 3;
    PLU_SHARE(team, i, 0, count) {
        double length = plu_length3(plu_in_frame(&frame, plu_displacement(g, p, seen[i])));
        if (g->role[seen[i]] == PLU_FACING) length *= 1.5;
        if (by_rings) length *= ring[i] * ring[i] * ring[i];
        distance[i] = ring[i] == 0 ? INFINITY : ring[i] == 1 ? -1 / length : length;
    }
    plu_team_sync(team);
    PLU_SHARE(team, i, 0, count) {
        int rank = 0;
        for (int j = 0; j < i; j++) rank += distance[j] <= distance[i];
        for (int j = i + 1; j < count; j++) rank += distance[j] < distance[i];
        if (ring[i] && rank < capacity) job->stencils.entry[p * capacity + rank] = seen[i];
    }
    if (plu_team_leads(team)) job->stencils.length[p] = spread.count < capacity ? spread.count : capacity;
}

/* Item: a row of a search, without the neighbours that a boundary hides. Counts them while `neighbor` is NULL. */
typedef struct {
    plu_geometry geometry;
    plu_lists found;
    int64_t *start;
    int32_t *neighbor;
} plu_keep_visible_job;

PLU_KERNEL void plu_keep_visible(const plu_keep_visible_job *job, int64_t p) {
    const plu_geometry *g = &job->geometry;
    const int32_t *list = job->found.neighbor + job->found.start[p];
    int n = (int)(job->found.start[p + 1] - job->found.start[p]), kept = 0;
    bool near_wall = false;
    for (int i = 0; i < n; i++) near_wall |= g->role[list[i]] == PLU_FACING;
    for (int i = 0; i < n; i++) {
        bool hidden = plu_parted(g, p, list[i], plu_displacement(g, p, list[i]));
        for (int b = 0; b < n && near_wall && !hidden; b++)
            hidden = plu_screens(g, list[b], p, list[i]) && !plu_parted(g, p, list[b], plu_displacement(g, p, list[b]));
        if (!hidden && job->neighbor) job->neighbor[job->start[p] + kept] = list[i];
        kept += !hidden;
    }
    if (!job->neighbor) job->start[p] = kept;
}
