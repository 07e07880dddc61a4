#include "run/save/demes.h"

/* Hosts that share a page or a stripe of a file would wait for each other, or on NFS undo each
 * other's writes. */
enum { ALIGNMENT = 1 << 20 };

static uint32_t file_of(const sk_saved_demes *self, uint32_t rank) {
    return (uint32_t)((uint64_t)rank * self->sizes.files / self->run->plan.placement.ranks);
}

static uint64_t offset_of(const sk_saved_demes *self, uint32_t rank) {
    uint64_t offset = 0;
    for (uint32_t other = rank; other-- > 0 && file_of(self, other) == file_of(self, rank);) {
        const uint64_t bytes = sk_demes_held(&self->run->plan, other) * self->sizes.deme_bytes;
        offset += SK_DIVIDE_UP(bytes, ALIGNMENT) * ALIGNMENT;
    }
    return offset;
}

static sk_status make_index(sk_saved_demes *self, sk_arena *arena, sk_error *err) {
    const sk_plan *plan = &self->run->plan;
    SK_TRY(sk_population_index_new(&self->index, plan->islands.demes, arena, err));
    uint32_t *files = sk_arrays_get(&self->index, "file")->data;
    uint64_t *offsets = sk_arrays_get(&self->index, "offset")->data;
    for (uint32_t rank = 0; rank < plan->placement.ranks; rank++) {
        const uint32_t *demes = sk_neighbours_of(&plan->placement.held, rank);
        const uint64_t start = offset_of(self, rank);
        for (uint32_t local = 0; local < sk_demes_held(plan, rank); local++) {
            files[demes[local]] = file_of(self, rank);
            offsets[demes[local]] = start + local * self->sizes.deme_bytes;
        }
    }
    return SK_OK;
}

static sk_status make_room(sk_saved_demes *self, sk_arena *arena, sk_error *err) {
    const sk_run_state *run = self->run;
    const sk_plan *plan = &run->plan;
    const sk_arrays *state = &run->deme.state, excerpt = sk_excerpt_of(plan, state);
    const uint32_t demes = plan->islands.demes;
    if (state->count == 0)
        return SK_OK;
    SK_TRY(sk_deme_block_piece(&self->piece, &run->deme, demes, arena, err));
    SK_TRY(sk_deme_block_new(&self->excerpts, &excerpt, sk_excerpts_held(plan, run->comm->rank),
                             arena, err));
    if (run->comm->rank > 0)
        return SK_OK;
    self->place_of = SK_TRY_NEW(arena, uint32_t, demes, err);
    for (uint32_t place = 0; place < demes; place++)
        self->place_of[plan->placement.held.demes[place]] = place;
    return self->sizes.files ? make_index(self, arena, err) : SK_OK;
}

static void open_file(sk_saved_demes *self, const sk_path *set, uint32_t rank) {
    sk_population_file_open(&self->file, set, file_of(self, rank), true);
    self->offset = offset_of(self, rank);
}

static void write_to_file(sk_saved_demes *self, const sk_deme_block *block) {
    for (uint32_t i = 0; i < block->count; i++, self->offset += self->sizes.deme_bytes) {
        const sk_deme_block deme = sk_deme_block_part(block, i, 1);
        sk_population_file_move(&self->file, self->offset, &deme.state);
    }
}

static void close_file(sk_saved_demes *self) {
    sk_error later;
    const sk_status status =
        sk_population_file_close(&self->file, self->status ? &later : &self->error);
    self->status = self->status ? self->status : status;
}

static void write_layers(const sk_saved_demes *self, const sk_deme_block *block, uint32_t first) {
    for (uint32_t i = 0; i < block->state.count; i++)
        sk_store_put_layers(self->store, "/demes", &block->state.items[i], first, block->count,
                            self->run->plan.islands.demes);
}

/* Demes with consecutive numbers are written together. */
static void write_to_result(const sk_saved_demes *self, const sk_deme_block *block,
                            const uint32_t *numbers) {
    for (uint32_t first = 0, end = 1; first < block->count; first = end++) {
        while (end < block->count && numbers[end] == numbers[end - 1] + 1)
            end++;
        const sk_deme_block part = sk_deme_block_part(block, first, end - first);
        write_layers(self, &part, numbers[first]);
    }
}

static uint64_t *hashes_of(const sk_saved_demes *self) {
    return sk_arrays_get(&self->excerpts.state, "hash")->data;
}

static void take_own(sk_saved_demes *self, bool is_writing) {
    const sk_run_state *run = self->run;
    const uint32_t count = sk_demes_held(&run->plan, run->comm->rank);
    const sk_deme_block *room = self->copy.count ? &self->copy : &self->piece;
    for (uint32_t first = 0; first < count; first += room->count) {
        const sk_deme_block block = sk_deme_block_part(room, 0, count - first),
                            excerpts = sk_deme_block_part(&self->excerpts, first, block.count);
        sk_deme_block_export(&block, &run->local_demes, first, run->generations);
        sk_deme_block_copy(&excerpts, &block);
        uint64_t *hashes = hashes_of(self) + first;
        for (uint32_t i = 0; i < block.count; i++) {
            const sk_deme_block deme = sk_deme_block_part(&block, i, 1);
            hashes[i] = sk_arrays_hash(&deme.state, 0);
        }
        if (!is_writing || self->copy.count)
            continue;
        if (self->sizes.files)
            write_to_file(self, &block);
        else
            write_to_result(self, &block, run->plan.placement.held.demes + first);
    }
}

/* Both ranks call this: passes a rank's demes to rank 0's file, copy or result. */
static void pass_to_root(sk_saved_demes *self, uint32_t rank) {
    const sk_run_state *run = self->run;
    const sk_neighbours *held = &run->plan.placement.held;
    const bool is_root = run->comm->rank == 0,
               is_copied = is_root && !self->sizes.files && self->copy.count;
    const uint32_t count = sk_demes_held(&run->plan, rank);
    for (uint32_t first = 0; first < count; first += self->piece.count) {
        const uint32_t place = held->first[rank] + first;
        const sk_deme_block block =
            sk_deme_block_part(is_copied ? &self->copy : &self->piece, is_copied ? place : 0,
                               SK_MIN(count - first, self->piece.count));
        if (!is_root)
            sk_deme_block_export(&block, &run->local_demes, first, run->generations);
        sk_deme_block_send(&block, run->comm, rank, 0);
        if (is_root && self->sizes.files)
            write_to_file(self, &block);
        else if (is_root && !is_copied)
            write_to_result(self, &block, held->demes + place);
    }
}

/* Rank 0 writes for a rank that cannot open its file, and so does not share the file system. */
static void write_for(const sk_saved_demes *self, const sk_path *set, uint32_t rank,
                      sk_status *status, sk_error *err) {
    sk_saved_demes relay = {self->run, self->sizes, .piece = self->piece};
    open_file(&relay, set, rank);
    pass_to_root(&relay, rank);
    close_file(&relay);
    if (*status == SK_OK && relay.status != SK_OK)
        *status = SK_FAIL(err, relay.status, "%s", relay.error.message);
}

static void take_to_files(sk_saved_demes *self, bool *is_cut_off) {
    sk_run_state *run = self->run;
    const sk_comm *comm = run->comm;
    sk_path set = {""};
    if (comm->rank == 0)
        self->status =
            sk_checkpoints_begin_set(&run->checkpoints, self->sizes.files, &set, &self->error);
    sk_comm_broadcast(comm, &set, sizeof set);
    if (*set.text && sk_demes_held(&run->plan, comm->rank))
        open_file(self, &set, comm->rank);
    const bool needs_help = comm->rank > 0 && self->file.cause;
    if (needs_help)
        self->file = (sk_population_file){0};
    sk_comm_gather_all(comm, &needs_help, is_cut_off, sizeof needs_help);
    take_own(self, self->file.stream);
    if (needs_help)
        pass_to_root(self, comm->rank);
    for (uint32_t rank = 1; comm->rank == 0 && rank < comm->size; rank++) {
        if (!is_cut_off[rank])
            continue;
        if (!run->has_relayed)
            sk_note(run->listener,
                    "warning: rank %u cannot write beside the result, so the search waits while "
                    "rank 0 writes for it; a shared file system would be faster",
                    rank);
        run->has_relayed = true;
        write_for(self, &set, rank, &self->status, &self->error);
    }
}

sk_status sk_saved_demes_take(sk_saved_demes *self, sk_arena *arena, sk_error *err) {
    const sk_comm *comm = self->run->comm;
    const sk_placement *placement = &self->run->plan.placement;
    bool *is_cut_off = SK_NEW(arena, bool, comm->size);
    SK_TRY(sk_comm_agree(comm, is_cut_off ? make_room(self, arena, err) : SK_NO_MEMORY(err), err));
    const bool is_inside = self->sizes.deme_bytes && !self->sizes.files;
    if (self->sizes.files)
        take_to_files(self, is_cut_off);
    else
        take_own(self, is_inside && comm->rank == 0);
    for (uint32_t rank = 1; rank < placement->ranks; rank++) {
        if (comm->rank != 0 && comm->rank != rank)
            continue;
        const sk_deme_block excerpts = sk_deme_block_part(
            &self->excerpts, comm->rank ? 0 : placement->held.first[rank], placement->counts[rank]);
        sk_deme_block_send(&excerpts, comm, rank, 0);
        if (is_inside)
            pass_to_root(self, rank);
    }
    return SK_OK;
}

/* A piece of one deme is the run's own space, which another thread must not use. */
static void write_copy_to_result(const sk_saved_demes *self) {
    for (uint32_t first = 0; first < self->copy.count; first += self->piece.count) {
        sk_deme_block piece = sk_deme_block_part(&self->piece, 0, self->copy.count - first);
        for (uint32_t i = 0; i < piece.count; i++) {
            const sk_deme_block deme =
                                    sk_deme_block_part(&self->copy, self->place_of[first + i], 1),
                                place = sk_deme_block_part(&piece, i, 1);
            if (piece.count == 1)
                piece = deme;
            else
                sk_deme_block_copy(&place, &deme);
        }
        write_layers(self, &piece, first);
    }
}

sk_status sk_saved_demes_write(sk_saved_demes *self, sk_error *err) {
    if (!self->sizes.files) {
        write_copy_to_result(self);
        return SK_OK;
    }
    if (self->file.stream)
        write_to_file(self, &self->copy);
    close_file(self);
    if (self->status != SK_OK)
        *err = self->error;
    if (self->status != SK_OK || !self->place_of)
        return self->status;
    uint64_t *hashes = sk_arrays_get(&self->index, "hash")->data;
    const uint64_t *taken = hashes_of(self);
    for (uint32_t deme = 0; deme < self->excerpts.count; deme++)
        hashes[deme] = taken[self->place_of[deme]];
    sk_population_index_write(&self->index, &self->piece.state, self->store);
    return SK_OK;
}

sk_arrays sk_saved_excerpt(const sk_saved_demes *self, uint32_t deme) {
    return sk_deme_block_part(&self->excerpts, self->place_of[deme], 1).state;
}

uint64_t sk_saved_digest(const sk_saved_demes *self) {
    const uint64_t *hashes = hashes_of(self);
    uint64_t digest = 0;
    for (uint32_t deme = 0; deme < self->excerpts.count; deme++)
        digest = sk_digest_add(digest, hashes[self->place_of[deme]]);
    return digest;
}
