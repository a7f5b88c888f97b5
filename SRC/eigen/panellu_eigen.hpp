// panellu_eigen.hpp: PanelLU behind the interface of Eigen's sparse solvers. Needs C++11, and Eigen 3.4 or later.
#ifndef PANELLU_EIGEN_HPP
#define PANELLU_EIGEN_HPP

#include "panellu.h"

#include <Eigen/SparseCore>

#include <algorithm>
#include <complex>
#include <limits>
#include <new>
#include <string>
#include <type_traits>

namespace panellu {
namespace detail {
constexpr plu_type typeOf(const float *) { return PLU_FLOAT; }
constexpr plu_type typeOf(const double *) { return PLU_DOUBLE; }
constexpr plu_type typeOf(const std::complex<float> *) { return PLU_COMPLEX_FLOAT; }
constexpr plu_type typeOf(const std::complex<double> *) { return PLU_COMPLEX_DOUBLE; }
} // namespace detail

// With UpLo = Eigen::Lower or Eigen::Upper, A is self-adjoint and only that triangle is read.
template <typename Matrix, int UpLo = Eigen::Lower | Eigen::Upper>
class SparseSolver : public Eigen::SparseSolverBase<SparseSolver<Matrix, UpLo>> {
    using Base = Eigen::SparseSolverBase<SparseSolver>;

  public:
    using MatrixType = Matrix;
    using Scalar = typename Matrix::Scalar;
    using RealScalar = typename Matrix::RealScalar;
    using StorageIndex = typename Matrix::StorageIndex;
    using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;
    enum { ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic };
    static_assert(sizeof(StorageIndex) == 4 || sizeof(StorageIndex) == 8, "PanelLU takes indices of 32 or 64 bits");

    SparseSolver() {
        const plu_status created = plu_create(&m_solver);
        if (!m_solver) Eigen::internal::throw_std_bad_alloc();
        m_refused = note(created) != PLU_OK;
        this->m_isInitialized = true;
    }
    template <typename Input>
    explicit SparseSolver(const Eigen::SparseMatrixBase<Input> &a) : SparseSolver() {
        compute(a);
    }
    SparseSolver(const SparseSolver &) = delete;
    SparseSolver &operator=(const SparseSolver &) = delete;
    ~SparseSolver() { plu_destroy(m_solver); }

    // After a bad option, here or in PANELLU_OPTIONS, every call fails with its message until one is set rightly.
    SparseSolver &set(const std::string &option, const std::string &value) {
        m_refused = note(plu_set(m_solver, option.c_str(), value.c_str())) != PLU_OK;
        return *this;
    }

    // Optional: factorize analyzes whenever the pattern is new, and so is the same as compute.
    template <typename Input>
    SparseSolver &analyzePattern(const Input &a) {
        return submit(a, false);
    }
    template <typename Input>
    SparseSolver &factorize(const Input &a) {
        return submit(a, true);
    }
    template <typename Input>
    SparseSolver &compute(const Input &a) {
        return submit(a, true);
    }

    // X for A^T X = B and A^H X = B. solve(B), for a dense or a sparse B, comes from the base class.
    template <typename Rhs>
    Dense solveTransposed(const Eigen::MatrixBase<Rhs> &b) const {
        return solveWith(PLU_TRANSPOSE, b);
    }
    template <typename Rhs>
    Dense solveAdjoint(const Eigen::MatrixBase<Rhs> &b) const {
        return solveWith(PLU_CONJUGATE_TRANSPOSE, b);
    }

    // Of the last call. X is all NaN unless the status is PLU_INACCURATE or better.
    Eigen::ComputationInfo info() const {
        switch (m_status) {
        case PLU_OK:
        case PLU_NEAR_SINGULAR: return Eigen::Success;
        case PLU_INACCURATE: return Eigen::NoConvergence;
        case PLU_ERR_ARG: return Eigen::InvalidInput;
        default: return Eigen::NumericalIssue;
        }
    }
    plu_status status() const { return m_status; }
    std::string lastErrorMessage() const { return m_message; }

    Eigen::Index rows() const { return m_order; }
    Eigen::Index cols() const { return m_order; }
    plu_solver *handle() const { return m_solver; } // for the rest of panellu.h

    template <typename Rhs, typename Result>
    void _solve_impl(const Eigen::MatrixBase<Rhs> &b, Eigen::MatrixBase<Result> &x) const {
        x.derived() = solveWith(PLU_NO_TRANSPOSE, b);
    }
    // A few columns at a time, up to the first that fail.
    template <typename Rhs, typename Result>
    void _solve_impl(const Eigen::SparseMatrixBase<Rhs> &b, Eigen::SparseMatrixBase<Result> &x) const {
        const Eigen::Index panel = 32;
        const Eigen::SparseMatrix<Scalar, Eigen::ColMajor, StorageIndex> columns = b;
        Eigen::SparseMatrix<Scalar, Eigen::ColMajor, StorageIndex> solution(m_order, b.cols());
        for (Eigen::Index first = 0; first < b.cols(); first += panel) {
            const Eigen::Index count = std::min(panel, b.cols() - first);
            const Dense some = columns.middleCols(first, count);
            solution.middleCols(first, count) = solveWith(PLU_NO_TRANSPOSE, some).sparseView(0, 0);
            if (info() != Eigen::Success) break;
        }
        x.derived() = solution;
    }

  private:
    using Stored = Eigen::SparseMatrix<Scalar, Matrix::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor, StorageIndex>;
    using Compressed = Eigen::Ref<const Stored, Eigen::StandardCompressedFormat>;
    using IsWhole = std::integral_constant<bool, UpLo == (Eigen::Lower | Eigen::Upper)>;

    plu_status note(plu_status outcome) const {
        m_status = outcome;
        m_message = outcome == PLU_OK ? "" : plu_message(m_solver);
        return outcome;
    }

    template <typename Input>
    SparseSolver &submit(const Input &a, bool numeric) {
        m_order = a.rows();
        if (!m_refused) submit(a, numeric, IsWhole());
        m_factored = numeric && m_status == PLU_OK;
        return *this;
    }

    template <typename Input>
    void submit(const Input &a, bool numeric, std::false_type) {
        const Stored triangle = a.template triangularView<UpLo>();
        submit(triangle, numeric, std::true_type());
    }

    template <typename Input>
    void submit(const Input &input, bool numeric, std::true_type) {
        const Compressed a(input);
        // A block of another matrix's columns starts where they do, and a view has to start at 0.
        if (a.outerIndexPtr()[0] != 0) return submit(Stored(a), numeric, std::true_type());
        plu_sparse view = {};
        view.rows = a.rows();
        view.cols = a.cols();
        view.nnz = a.nonZeros();
        view.row = Matrix::IsRowMajor ? a.outerIndexPtr() : a.innerIndexPtr();
        view.col = Matrix::IsRowMajor ? a.innerIndexPtr() : a.outerIndexPtr();
        view.values = numeric ? a.valuePtr() : nullptr;
        view.format = Matrix::IsRowMajor ? PLU_CSR : PLU_CSC;
        view.type = detail::typeOf(a.valuePtr());
        view.symmetry = IsWhole::value ? PLU_GENERAL : PLU_HERMITIAN;
        view.index_type = sizeof(StorageIndex) == 8 ? PLU_INT64 : PLU_INT32;
        note(numeric ? plu_factor(m_solver, &view) : plu_analyze(m_solver, &view));
    }

    // A solve after a failed factorization keeps that failure's status and message.
    template <typename Rhs>
    Dense solveWith(plu_transpose op, const Eigen::MatrixBase<Rhs> &b) const {
        Dense x = b;
        const plu_dense view = {x.rows(), x.cols(), x.data(), 0, detail::typeOf(x.data()), PLU_HOST};
        if (!m_refused && (m_factored || m_status == PLU_OK)) note(plu_solve(m_solver, op, &view, &view));
        if (m_status > PLU_INACCURATE) x.setConstant(std::numeric_limits<RealScalar>::quiet_NaN());
        return x;
    }

    plu_solver *m_solver = nullptr;
    Eigen::Index m_order = 0;
    bool m_refused = false;
    bool m_factored = false;
    mutable plu_status m_status = PLU_OK;
    mutable std::string m_message;
};

} // namespace panellu

#endif
